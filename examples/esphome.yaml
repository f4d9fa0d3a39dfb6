# ESPHome's MQTT component, which sends each state as a bare value.
#
# CREATE TABLE main.iot.esphome_sensors (
#   device STRING, sensor STRING, value DOUBLE, hw_received_at TIMESTAMP, hw_id STRING);
# CREATE TABLE main.iot.esphome_states (
#   device STRING, component STRING, entity STRING, state STRING, hw_received_at TIMESTAMP,
#   hw_id STRING);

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
  - {match: "homeassistant/#", ignore: true}
  - {match: "esphome/#", ignore: true}
  # Text sensors publish under sensor/ too: give each a route of its own above this one.
  - {match: "{device}/sensor/{sensor}/state", table: main.iot.esphome_sensors}
  - match: "{device}/{component}/{entity}/state"
    table: main.iot.esphome_states
    rename: {value: state}
    drop_unknown: true  # a light also sends its colour and brightness
  - {match: "+/+/+/command", ignore: true}
  - {match: "+/debug", ignore: true}
  - {match: "+/status", ignore: true}
