routes:
  - match: "#"
    table: main.iot.rows
    format: csv
    columns: [a, b]
