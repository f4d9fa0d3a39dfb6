# SenML (RFC 8428), in JSON or CBOR: a row for each measurement.
#
# CREATE TABLE main.iot.senml (
#   device STRING, name STRING, unit STRING, time TIMESTAMP, value DOUBLE, string_value STRING,
#   bool_value BOOLEAN, data_value STRING, sum DOUBLE, update_time DOUBLE, hw_id STRING);

# Whoever reaches these ports can write, so keep them on the devices' own network.
listeners:
  - {protocol: mqtt, address: "0.0.0.0:1883", anonymous: true}
  - {protocol: http, address: "0.0.0.0:8080", anonymous: true}

destinations:
  main:
    type: zerobus
    workspace_url: https://dbc-1234abcd-5e6f.cloud.databricks.com
    endpoint: 1234567890.zerobus.us-west-2.cloud.databricks.com
    client_id: ${DATABRICKS_CLIENT_ID}
    client_secret: ${DATABRICKS_CLIENT_SECRET}

routes:
  - {match: "senml/{device}", table: main.iot.senml, format: senml}
