# Tasmota with its default topics. Add a column for each reading of your own sensors.
#
# CREATE TABLE main.iot.tasmota_sensors (
#   device STRING, measured_at TIMESTAMP, am2301_temperature DOUBLE, am2301_humidity DOUBLE,
#   am2301_dewpoint DOUBLE, tempunit STRING, energy_total DOUBLE, energy_today DOUBLE,
#   energy_power DOUBLE, energy_voltage DOUBLE, energy_current DOUBLE, hw_id STRING);
# CREATE TABLE main.iot.tasmota_presence (
#   device STRING, state STRING, hw_received_at TIMESTAMP, hw_id STRING);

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
  - match: "tele/{device}/SENSOR"
    table: main.iot.tasmota_sensors
    flatten: true
    rename: {Time: measured_at}
    time_zone: Europe/Berlin  # the devices' Timezone setting, which Time does not name
    drop_unknown: true        # readings with no column are dropped, and counted
  - match: "tele/{device}/LWT"
    table: main.iot.tasmota_presence
    rename: {value: state}
  - {match: "tele/#", ignore: true}
  - {match: "stat/#", ignore: true}
  - {match: "cmnd/#", ignore: true}
  - {match: "tasmota/discovery/#", ignore: true}
