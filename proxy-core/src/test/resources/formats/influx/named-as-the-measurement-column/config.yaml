routes:
  - match: "#"
    table: main.iot.rows
    format: influx
    measurement_column: kind
