routes:
  - match: "#"
    table: main.iot.rows
    format: csv
    skip_lines: 2
