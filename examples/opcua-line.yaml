# A production line's OPC UA server. Every good value stays on site for a week, and Databricks gets
# a row a minute for each node. A value that is bad or uncertain goes there at once.
#
# First run `headwater trust line1`, and make the server trust the certificate that it names.
#
# CREATE TABLE main.iot.line_1m (
#   name STRING, window_start TIMESTAMP, count BIGINT,
#   value_min DOUBLE, value_max DOUBLE, value_mean DOUBLE, value_last DOUBLE, hw_id STRING);
# CREATE TABLE main.iot.line_faults (
#   name STRING, node_id STRING, time TIMESTAMP, status STRING,
#   value DOUBLE, string_value STRING, bool_value BOOLEAN, hw_id STRING);

sources:
  line1:
    type: opcua
    url: opc.tcp://10.0.0.6:4840
    username: operator
    password: ${OPCUA_PASSWORD}
    every: 250ms
    nodes:
      level: "nsu=urn:plant;s=Tank.Level"
    subtrees:
      filler: "nsu=urn:plant;s=Filler"

destinations:
  onsite: {type: local, retention: 7d}
  main:
    type: zerobus
    workspace_url: https://dbc-1234abcd-5e6f.cloud.databricks.com
    endpoint: 1234567890.zerobus.us-west-2.cloud.databricks.com
    client_id: ${DATABRICKS_CLIENT_ID}
    client_secret: ${DATABRICKS_CLIENT_SECRET}

routes:
  - {match: opcua/line1, where: "not STARTS_WITH(status, 'Good')", table: main.iot.line_faults, priority: high}
  - {match: opcua/line1, table: main.iot.line, destinations: [onsite]}

derived_tables:
  - {table: main.iot.line_1m, from: main.iot.line, by: [name], every: 1m, destinations: [main]}
