# Headwater's config. Check it with `headwater check --config FILE`.
# docs/reference/configuration.md lists every key.

# The queue lives here. A relative path starts from this file's directory.
data_dir: data

# Exactly these are opened. To let devices on the network in, write 0.0.0.0, add
# `tls: {cert: server.pem, key: server.key}`, and make each a secret with
# `headwater client add`. With `anonymous: true` instead, whoever reaches the port can write.
listeners:
  - {protocol: mqtt, address: "127.0.0.1:1883"}
  - {protocol: http, address: "127.0.0.1:8080"}
  - {protocol: kafka, address: "127.0.0.1:9092"}
  - {protocol: grpc,  address: "127.0.0.1:4317"}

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

# Takes, as raw rows, whatever has no other table.
# unrouted_table: main.iot.messages

destinations:
