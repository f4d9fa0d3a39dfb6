content_type: text/x-influx
routes:
  - match: "#"
    table: main.iot.rows
