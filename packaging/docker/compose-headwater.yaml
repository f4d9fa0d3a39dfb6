# The config that compose.yaml mounts. Whoever reaches a published port can write.
data_dir: /var/lib/headwater

listeners:
  - {protocol: mqtt, address: "0.0.0.0:1883", anonymous: true}
  - {protocol: http, address: "0.0.0.0:8080", anonymous: true}
  - {protocol: grpc, address: "0.0.0.0:4317", anonymous: true}
  - protocol: kafka
    address: "0.0.0.0:9092"
    advertised_address: "127.0.0.1:9092" # the published port, as producers reach it
    anonymous: true

destinations:
  # It holds the only copy, so no row is deleted unless you add retention or max_size.
  main: {type: local}
