# Zigbee2MQTT. A device's name is only in the topic, and may hold a /.
#
# CREATE TABLE main.iot.zigbee (
#   device STRING, temperature DOUBLE, humidity DOUBLE, battery DOUBLE, contact BOOLEAN,
#   occupancy BOOLEAN, state STRING, linkquality INT, last_seen TIMESTAMP,
#   hw_received_at TIMESTAMP, hw_id STRING);

# Whoever reaches these ports can write, so keep them on the devices' own network.
listeners:
  - {protocol: mqtt, address: "0.0.0.0:1883", anonymous: true}

destinations:
  main:
    type: zerobus
    workspace_url: https://dbc-1234abcd-5e6f.cloud.databricks.com
    endpoint: 1234567890.zerobus.us-west-2.cloud.databricks.com
    client_id: ${DATABRICKS_CLIENT_ID}
    client_secret: ${DATABRICKS_CLIENT_SECRET}

routes:
  - {match: "zigbee2mqtt/bridge/#", ignore: true}
  - {match: "homeassistant/#", ignore: true}
  - match: "zigbee2mqtt/{device...}"
    table: main.iot.zigbee
    filter: {linkquality: "*"}  # a device's state has it; .../set and .../availability do not
    drop_unknown: true
