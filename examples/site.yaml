# A site whose devices publish to their own topics, on a network that only they can reach.
data_dir: /var/lib/headwater
gateway_id: plant-7

listeners:
  - {protocol: mqtt, address: "0.0.0.0:1883", anonymous: true}
  - {protocol: http, address: "0.0.0.0:8080", anonymous: true}

queue:
  max_size: 20GB

destinations:
  main:
    type: zerobus
    workspace_url: https://dbc-1234abcd-5e6f.cloud.databricks.com
    endpoint: 1234567890.zerobus.us-west-2.cloud.databricks.com
    client_id: ${DATABRICKS_CLIENT_ID}
    client_secret: ${DATABRICKS_CLIENT_SECRET}

routes:
  - {match: "homeassistant/#", ignore: true}
  - {match: "tanks/+/level", table: main.iot.levels}
  - {match: "cameras/#", table: main.iot.blobs, format: raw}

unrouted_table: main.iot.messages
