routes:
  - match: "#"
    table: main.iot.rows
    format: influx
    precision: s
