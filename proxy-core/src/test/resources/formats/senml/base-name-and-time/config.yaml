routes:
  - match: "#"
    table: main.iot.rows
    format: senml
    rename: {time: at}
