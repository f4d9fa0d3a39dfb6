routes:
  - match: "#"
    table: main.iot.rows
    format: senml
    drop: [time]
