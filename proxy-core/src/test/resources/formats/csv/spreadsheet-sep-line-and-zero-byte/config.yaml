content_type: 'text/csv'
routes:
  - match: "#"
    table: main.iot.rows
