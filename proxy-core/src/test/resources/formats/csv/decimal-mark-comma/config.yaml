routes:
  - match: "#"
    table: main.iot.rows
    format: csv
    decimal_mark: ","
