# The service's config. After a change: sudo headwater check && sudo systemctl restart headwater
# /usr/share/doc/headwater/reference/configuration.md lists every key.

# To keep the queue on another disk, mount that disk here.
data_dir: /var/lib/headwater

admin: {address: "127.0.0.1:9600"}

# On 127.0.0.1, only programs on this machine reach a listener, and they need no credentials.
listeners:
  - {protocol: mqtt, address: "127.0.0.1:1883"}
  - {protocol: http, address: "127.0.0.1:8080"}
  - {protocol: kafka, address: "127.0.0.1:9092"}
  - {protocol: grpc, address: "127.0.0.1:4317"}
  # For devices on the network. These stay closed until `sudo headwater tls init` has been run. A
  # device signs in with a certificate from `tls issue`, or a secret from `client add`.
  - {protocol: mqtt, address: "0.0.0.0:8883", tls: site}
  - {protocol: http, address: "0.0.0.0:8443", tls: site}

queue:
  max_size: 5GB

# `table suggest --write` puts its routes here.
include: [routes.d/*.yaml]

destinations:
  main:
    # DuckDB, in the data directory. Query it with `sudo headwater sql`. It holds the only copy,
    # so no row is deleted unless you set retention or max_size here.
    type: local
    # For Databricks: sudo headwater init --ask --replace --config /etc/headwater/headwater.yaml
    # Or put these in place of the line above, and the two variables in /etc/headwater/environment.
    # type: zerobus
    # workspace_url: https://dbc-1234abcd-5e6f.cloud.databricks.com
    # endpoint: 1234567890.zerobus.us-west-2.cloud.databricks.com
    # client_id: ${DATABRICKS_CLIENT_ID}
    # client_secret: ${DATABRICKS_CLIENT_SECRET}
  # Beside Databricks, a copy on this machine, whose oldest rows are deleted past either limit.
  # onsite: {type: local, retention: 30d, max_size: 2GB}
