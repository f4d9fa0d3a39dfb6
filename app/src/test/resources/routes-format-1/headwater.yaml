destinations: {local: {type: local}}
routes:
  - match: "full/{site}"
    table: main.iot.rows
    split: body.items
    pick: body
    keep: {meta.fw: firmware}
    flatten: true
    drop: [secret]
    rename: {t: temp}
    headers: {x-line: line}
    set: {plant: north}
    time_field: at
    time_unit: ms
    time_zone: Europe/Berlin
    drop_unknown: true
    system_columns: [hw_id, hw_device]
  - {match: dated, table: main.iot.rows, time_field: at, time_pattern: "dd/MM/yyyy HH:mm"}
  - {match: plain, table: main.iot.rows}
