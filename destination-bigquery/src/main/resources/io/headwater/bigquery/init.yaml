  main:
    # Tables are named project.dataset.table.
    # docs/guides/deliver-to-bigquery.md shows how to make them.
    type: bigquery
    # A service account's key. Without one, Application Default Credentials are used.
    # credentials_file: key.json
    # A TIMESTAMP column that gets the route's time_field, else the time of receipt.
    # time_column: event_time
  # A copy on this machine for `headwater sql`, whose oldest rows are deleted past either limit.
  # onsite: {type: local, retention: 30d, max_size: 2GB}
