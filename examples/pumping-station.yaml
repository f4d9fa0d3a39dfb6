# A pumping station on a metered link. Its PLC is polled each second, and every poll stays on site
# for 30 days. Databricks gets a row a minute, and a row at once when an alarm comes or goes.
#
# CREATE TABLE main.iot.station_1m (
#   station STRING, window_start TIMESTAMP, count BIGINT,
#   level_min DOUBLE, level_max DOUBLE, level_mean DOUBLE, level_last DOUBLE,
#   flow_min DOUBLE, flow_max DOUBLE, flow_mean DOUBLE, flow_last DOUBLE,
#   bar_min DOUBLE, bar_max DOUBLE, bar_mean DOUBLE, bar_last DOUBLE,
#   duty_min DOUBLE, duty_max DOUBLE, duty_mean DOUBLE, duty_last DOUBLE, hw_id STRING);
# CREATE TABLE main.iot.station_alarms (
#   station STRING, time TIMESTAMP, tripped BOOLEAN, high_level BOOLEAN,
#   level DOUBLE, flow DOUBLE, bar DOUBLE, duty INT, hw_id STRING);

sources:
  north:
    type: modbus
    url: tcp://10.0.0.5:502
    every: 1s
    points:
      level: {input: 0, type: int16, scale: 0.01}
      flow: {input: 1, type: float32, order: CDAB}
      psi: {input: 3, scale: 0.1}
      running: {coil: 0}
      tripped: {holding: 10, bit: 3}
      high_level: {holding: 10, bit: 4}

destinations:
  main:
    type: zerobus
    workspace_url: https://dbc-1234abcd-5e6f.cloud.databricks.com
    endpoint: 1234567890.zerobus.us-west-2.cloud.databricks.com
    client_id: ${DATABRICKS_CLIENT_ID}
    client_secret: ${DATABRICKS_CLIENT_SECRET}
    link: metered
    monthly_budget: 100MB
  onsite: {type: local, retention: 30d}

routes:
  - match: "modbus/{station}"
    table: main.iot.station
    destinations: [onsite]
    compute:
      bar: "ROUND(psi * 0.0689476, 2)"
      duty: "NUMBER(running)"    # 1 or 0, so its mean is the share of the minute that the pump ran
    drop: [psi, running]

derived_tables:
  - {table: main.iot.station_1m, from: main.iot.station, by: [station], every: 1m, destinations: [main]}
  - table: main.iot.station_alarms
    from: main.iot.station
    by: [station]
    deadband: {tripped: 0, high_level: 0}
    destinations: [main]
    priority: high
