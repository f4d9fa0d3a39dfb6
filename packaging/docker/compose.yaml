services:
  headwater:
    image: headwater:local
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # The default gateway_id, which would otherwise change with each container.
    hostname: headwater
    restart: unless-stopped
    stop_grace_period: 20s
    user: "10001:10001"
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: [/tmp]
    ulimits:
      nofile: 65536
    # The listeners ask for no credentials, so they are published to this machine only.
    ports:
      - "127.0.0.1:1883:1883"
      - "127.0.0.1:4317:4317"
      - "127.0.0.1:8080:8080"
      - "127.0.0.1:9092:9092"
    environment:
      - DATABRICKS_CLIENT_ID
      - DATABRICKS_CLIENT_SECRET
    volumes:
      - data:/var/lib/headwater
      - ./compose-headwater.yaml:/etc/headwater/headwater.yaml:ro
    healthcheck:
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:9600/healthz"]
      interval: 30s
      timeout: 5s
      start_period: 60s

volumes:
  data: {name: headwater-data}
