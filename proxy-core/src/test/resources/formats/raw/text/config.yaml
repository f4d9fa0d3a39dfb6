routes:
  - match: "#"
    table: main.iot.rows
    format: raw
    drop: [received_at]
