# Prometheus alert rules for Headwater. They expect the scrape job to be named headwater.
groups:
  - name: headwater
    rules:
      - alert: HeadwaterDown
        expr: up{job="headwater"} == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped"
          description: "Check the machine, its link and the service's log."
      - alert: HeadwaterNotReady
        expr: headwater_ready == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} takes no records"
          description: "Run `headwater status`."
      - alert: HeadwaterDiskFailing
        expr: headwater_queue_fault == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot write its queue"
          description: "Run `headwater status`, and check the disk."
      - alert: HeadwaterQueueFull
        expr: headwater_queue_pushback == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} refuses senders for want of room"
          description: "Run `headwater status`. Mend the uplink, or raise queue.max_size."
      - alert: HeadwaterQueueFilling
        expr: predict_linear(headwater_queue_room_bytes[1h], 6 * 3600) < 0 and deriv(headwater_queue_backlog_bytes[1h]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} will fill its queue within six hours"
          description: "Run `headwater status` to see what holds the records."
      - alert: HeadwaterDestinationBlocked
        expr: headwater_destination_health{health="blocked"} == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot deliver to {{ $labels.destination }} until its set-up is mended"
          description: "Run `headwater status` for the error and the advice."
      - alert: HeadwaterDestinationUnreachable
        expr: headwater_destination_health{health="retrying"} == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps failing to deliver to {{ $labels.destination }}"
          description: "Records are held. Run `headwater check --connect`."
      - alert: HeadwaterRowsRejected
        expr: headwater_destination_health{health="degraded"} == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.destination }} keeps rejecting rows of {{ $labels.instance }}"
          description: "Each costs a stream and slows its table. Run `headwater status` for the reason and the fix."
      - alert: HeadwaterOverBudget
        expr: avg_over_time(headwater_destination_health{health="over_budget"}[6h]) > 0.5
        labels: {severity: warning}
        annotations:
          summary: "The monthly budget of {{ $labels.destination }} holds records on {{ $labels.instance }}"
          description: "Raise monthly_budget or send less. `headwater status` says when more records go."
      - alert: HeadwaterPaused
        expr: headwater_destination_health{health="paused"} == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has been paused for an hour"
          description: "Run `headwater resume`."
      - alert: HeadwaterRecordsDiscarded
        expr: increase(headwater_discarded_records_total{reason=~"queue_full|overwritten|damaged_disk"}[15m]) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has discarded acknowledged records ({{ $labels.reason }})"
          description: "Run `headwater status`."
      - alert: HeadwaterMessagesLostUnnoticed
        expr: increase(headwater_unstored_messages_total{outcome="refused_unnoticed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refused messages whose senders cannot know"
          description: "Run `headwater devices`."
      - alert: HeadwaterDeadLetters
        expr: sum without (table) (headwater_dead_letters) > sum without (table) (headwater_dead_letters offset 1h)
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has new dead letters"
          description: "Run `headwater dead-letters list`."
      - alert: HeadwaterBridgeDown
        expr: headwater_bridge_connected == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has trouble with the bridge {{ $labels.bridge }}"
          description: "Run `headwater status`."
      - alert: HeadwaterClockUnset
        expr: headwater_clock_unsynced == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has a clock that is not set"
          description: "Check the machine's time service."
      - alert: HeadwaterProblem
        expr: headwater_problems{kind=~"backlog_growing|certificate_expiring|damage|derived_overflowing|fleet_config_.*|near_budget|silent_devices|source_.*"} > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has the problem {{ $labels.kind }}"
          description: "Run `headwater status` for its cause and its fix."
      - alert: HeadwaterCardWear
        expr: increase(headwater_disk_written_bytes_total[1d]) > 20e9
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} writes more than 20 GB a day"
          description: "Compare that with the endurance of its SD card."
