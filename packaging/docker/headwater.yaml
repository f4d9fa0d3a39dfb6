# The image's own config. It takes records from inside the container only, so that publishing a
# port lets nobody in by accident. Mount yours over it, as compose.yaml does.
data_dir: /var/lib/headwater
destinations:
  # It holds the only copy, so no row is deleted unless you add retention or max_size.
  main: {type: local}
