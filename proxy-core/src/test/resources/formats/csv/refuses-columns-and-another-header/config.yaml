routes:
  - match: "#"
    table: main.iot.rows
    format: csv
    columns: [id, state, t]
