# LoRaWAN by a webhook of The Things Stack, in JSON, to http://gateway:8080/ingest/lorawan
# The readings are those that the application's payload formatter gives.
#
# CREATE TABLE main.iot.lorawan (
#   device STRING, measured_at TIMESTAMP, frame BIGINT, rssi INT, temperature DOUBLE,
#   humidity DOUBLE, battery DOUBLE, hw_id STRING);

# Whoever reaches these ports can write, so keep them on the devices' own network.
listeners:
  - {protocol: http, address: "0.0.0.0:8080", anonymous: true}

destinations:
  main:
    type: zerobus
    workspace_url: https://dbc-1234abcd-5e6f.cloud.databricks.com
    endpoint: 1234567890.zerobus.us-west-2.cloud.databricks.com
    client_id: ${DATABRICKS_CLIENT_ID}
    client_secret: ${DATABRICKS_CLIENT_SECRET}

routes:
  - match: "lorawan/#"
    table: main.iot.lorawan
    filter: {uplink_message.decoded_payload: "*"}  # no joins, and no uplinks without readings
    device: end_device_ids.device_id
    pick: uplink_message.decoded_payload
    keep:
      end_device_ids.device_id: device
      received_at: measured_at
      uplink_message.f_cnt: frame
      uplink_message.rx_metadata.0.rssi: rssi
