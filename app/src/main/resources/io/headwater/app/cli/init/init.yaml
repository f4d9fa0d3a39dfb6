# Headwater's config. Check it with `headwater check --config FILE`.
# docs/reference/configuration.md lists every key.

# The queue lives here. A relative path starts from this file's directory.
data_dir: data

# On 127.0.0.1, only programs on this machine reach a listener, and they need no credentials.
listeners:
  - {protocol: mqtt, address: "127.0.0.1:1883"}
  - {protocol: http, address: "127.0.0.1:8080"}
  - {protocol: kafka, address: "127.0.0.1:9092"}
  - {protocol: grpc,  address: "127.0.0.1:4317"}
  # For devices on the network. These stay closed until `headwater tls init` has been run. A device
  # signs in with a certificate from `tls issue`, or a secret from `client add`.
  - {protocol: mqtt, address: "0.0.0.0:8883", tls: site}
  - {protocol: http, address: "0.0.0.0:8443", tls: site}

queue:
  max_size: 5GB
  when_full: block # senders are told to try again; drop_oldest and drop_new discard instead
  # commit_delay: 1s # fewer syncs spare an SD card, and each ack waits this long

# A message sent to a name like main.iot.readings goes to that table.
# Give each cloud table the column hw_id STRING, by which repeated rows are found.
# Routes give other topics and paths a table; the first match wins.
routes:
  # - {match: "homeassistant/#", ignore: true}
  # - {match: "sensors/+/state", table: main.iot.readings}
  # - {match: "cameras/#", table: main.iot.blobs, format: raw}

# `table suggest --write` puts its routes here.
include: [routes.d/*.yaml]

# Takes, as raw rows, whatever has no other table.
# unrouted_table: main.iot.messages

destinations:
