  local:
    # DuckDB, in the data directory. Query it with `headwater sql`.
    type: local
    # It holds the only copy, so no row is deleted, and it stops short of filling the disk.
    # With either of these, the oldest rows are deleted instead.
    # retention: 30d
    # max_size: 2GB
