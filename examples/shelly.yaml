# Shelly: Gen2 notifications and Gen1 values over MQTT, and actions that call a URL such as
# http://gateway:8080/ingest/shelly-actions/hall-button?event=single_push
#
# CREATE TABLE main.iot.shelly_power (
#   device STRING, measured_at TIMESTAMP, switch_0_output BOOLEAN, switch_0_apower DOUBLE,
#   switch_0_voltage DOUBLE, switch_0_aenergy_total DOUBLE, hw_id STRING);
# CREATE TABLE main.iot.shelly_meters (
#   device STRING, channel INT, quantity STRING, value DOUBLE, hw_received_at TIMESTAMP,
#   hw_id STRING);
# CREATE TABLE main.iot.shelly_actions (
#   device STRING, event STRING, hw_received_at TIMESTAMP, hw_id STRING);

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
  - match: "{device}/events/rpc"
    table: main.iot.shelly_power
    filter: {"params.switch:0": "*"}
    pick: params
    flatten: true
    rename: {ts: measured_at}
    drop_unknown: true
  - {match: "shellies/+/relay/+/command", ignore: true}
  - {match: "shellies/{device}/relay/{channel}/{quantity}", table: main.iot.shelly_meters}
  - {match: "shelly-actions/{device}", table: main.iot.shelly_actions, http_get: true}
  - {match: "shellies/#", ignore: true}
  - {match: "+/online", ignore: true}
