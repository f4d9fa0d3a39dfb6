  main:
    # docs/guides/commission-a-site.md shows how to make the service principal and the tables.
    type: zerobus
    # The workspace's own URL, such as https://dbc-a1b2c3d4-e5f6.cloud.databricks.com. A custom URL does not work.
    workspace_url: ${DATABRICKS_WORKSPACE_URL}
    # WORKSPACE_ID.zerobus.REGION.cloud.databricks.com
    endpoint: ${ZEROBUS_ENDPOINT}
    # The service principal's application id.
    client_id: ${DATABRICKS_CLIENT_ID}
    # Its OAuth secret. The key client_secret_file takes the path of a file that holds it.
    client_secret: ${DATABRICKS_CLIENT_SECRET}
  # A copy on this machine for `headwater sql`, whose oldest rows are deleted past either limit.
  # onsite: {type: local, retention: 30d, max_size: 2GB}
