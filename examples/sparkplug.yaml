# Sparkplug B: a row for each metric of every birth, data message and death.
#
# CREATE TABLE main.iot.metrics (
#   group_id STRING, node_id STRING, device_id STRING, message_type STRING, seq BIGINT,
#   time TIMESTAMP, name STRING, datatype STRING, value DOUBLE, string_value STRING,
#   bool_value BOOLEAN, data_value STRING, dataset_value VARIANT, is_historical BOOLEAN,
#   properties VARIANT, hw_id STRING);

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
  - {match: "spBv1.0/#", table: main.iot.metrics, format: sparkplug}
