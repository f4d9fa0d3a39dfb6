routes:
  - match: "#"
    table: main.iot.rows
    format: influx
    charset: windows-1252
