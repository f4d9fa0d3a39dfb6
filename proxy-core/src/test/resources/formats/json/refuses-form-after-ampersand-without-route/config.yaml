source: main.iot.rows
routes:
  - match: "in"
    table: main.iot.rows
