  local:
    # DuckDB, in the data directory. Query it with `headwater sql`.
    type: local
