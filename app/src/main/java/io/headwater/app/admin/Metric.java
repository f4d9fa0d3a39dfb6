package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;

/**
 * The catalogue of metrics, which also makes docs/reference/metrics.md. Each is read from the
 * status.
 */
enum Metric {
  READY(Scope.GATEWAY, "/ready", "1 while every listener takes records."),
  CLOCK_UNSYNCED(Scope.GATEWAY, "/clock=unsynced", "1 while the machine's clock is not set."),
  CONNECTIONS(Scope.GATEWAY, "/connections", "Open connections of senders."),
  FAILED_LOGINS_TOTAL(Scope.GATEWAY, "/failed_logins", "Sign-ins that were refused."),
  RECEIVED_RECORDS_TOTAL(
      Scope.GATEWAY, "/records_in", "Records and dead letters stored for senders."),
  RECEIVED_BYTES_TOTAL(Scope.GATEWAY, "/bytes_in", "Their size as decoded, before compression."),
  SENT_BYTES_TOTAL(
      Scope.GATEWAY, "/bytes_out", "The size as JSON of the rows that destinations answered for."),
  UNSTORED_MESSAGES_TOTAL(Scope.OUTCOME, "/count", "Messages that did not become records."),
  LEFT_OUT_TOTAL(
      Scope.OMISSION, "/count", "Messages, records or fields that were acknowledged and left out."),
  ACKS_TOTAL(Scope.GATEWAY, "/acks", "Writes of records that were synced."),
  ACK_WAIT_SECONDS_TOTAL(
      Scope.GATEWAY, "/ack_seconds", "The time that those writes waited for their syncs."),
  QUEUE_SYNCS_TOTAL(Scope.GATEWAY, "/syncs", "Commits to the queue, each with one sync."),
  QUEUE_WRITTEN_BYTES_TOTAL(Scope.GATEWAY, "/bytes_written", "The size of those commits."),
  DISK_WRITTEN_BYTES_TOTAL(
      Scope.GATEWAY,
      "/disk_written_bytes",
      "All that the process wrote to storage, by the kernel's count. Absent if it keeps none."),
  QUEUE_USED_BYTES(Scope.GATEWAY, "/queue/used_bytes", "The size of the queue's files."),
  QUEUE_MAX_BYTES(Scope.GATEWAY, "/queue/max_bytes", "The queue's quota."),
  QUEUE_ROOM_BYTES(
      Scope.GATEWAY,
      "/queue/room_bytes",
      "What can still be taken, under the quota and on the disk."),
  QUEUE_BACKLOG_BYTES(
      Scope.GATEWAY,
      "/queue/backlog_bytes",
      "The estimated size of the waiting records, before compression."),
  QUEUE_DEAD_LETTER_BYTES(
      Scope.GATEWAY, "/queue/dead_letter_bytes", "The size of the dead letters."),
  QUEUE_PUSHBACK(
      Scope.GATEWAY, "/queue/pushback", "1 if a sender was lately refused for want of room."),
  QUEUE_FAULT(Scope.GATEWAY, "/queue/fault", "1 while the queue cannot be written."),
  QUEUE_INCIDENTS(
      Scope.GATEWAY, "/incidents", "Cases of damage to the store that the status lists."),
  DESTINATION_HEALTH(
      Scope.HEALTH, "/present", "1 for a destination's present health, and 0 for the others."),
  UPLINK_BYTES_TOTAL(
      Scope.DESTINATION, "/uplink_bytes", "Bytes sent and received, without TCP/IP headers."),
  UPLINK_MONTH_BYTES(
      Scope.DESTINATION, "/uplink_bytes_month", "The same in this calendar month in UTC."),
  UPLINK_FORECAST_BYTES(
      Scope.DESTINATION, "/uplink_forecast_bytes", "What the month will have taken at its end."),
  UPLINK_BUDGET_BYTES(
      Scope.DESTINATION, "/budget/monthly_bytes", "The monthly budget, or 0 if there is none."),
  UPLINK_BUDGET_AVAILABLE_BYTES(
      Scope.DESTINATION,
      "/budget/available_bytes",
      "What it has allowed so far, less what was spent."),
  UPLINK_BUDGET_WAIT_SECONDS(
      Scope.DESTINATION,
      "/budget/wait_seconds",
      "The time until a spent budget lets records go again."),
  ACCEPTED_RECORDS(Scope.TABLE, "/accepted", "Records accepted. A replay or a move can lower it."),
  DELIVERED_RECORDS_TOTAL(Scope.TABLE, "/delivered", "Records that the destination confirmed."),
  QUEUED_RECORDS(Scope.TABLE, "/queued", "Records that wait for the destination."),
  DEAD_LETTERS(Scope.TABLE, "/dead_letters", "Dead letters that are kept."),
  DISCARDED_RECORDS_TOTAL(
      Scope.REASON, "/count", "Records that were accepted and will never be delivered."),
  DROPPED_FIELDS_TOTAL(
      Scope.TABLE, "/dropped_fields", "Fields that a route dropped because the table lacks them."),
  TABLE_HELD(Scope.TABLE, "/problem", "1 while a failure or the budget holds the table's records."),
  REJECTED_ROWS(
      Scope.TABLE,
      "/rejected_rows",
      "Bad rows found since the table became degraded; 0 once that ends."),
  SEARCH_STREAMS(Scope.TABLE, "/search_streams", "Streams spent on finding them."),
  BRIDGE_CONNECTED(
      Scope.BRIDGE, "/state=connected", "1 while a bridge is connected to its broker."),
  BRIDGE_STORED_MESSAGES_TOTAL(Scope.BRIDGE, "/stored", "Messages that a bridge stored."),
  BRIDGE_DROPPED_MESSAGES_TOTAL(
      Scope.BRIDGE, "/dropped", "Messages that a bridge could not store."),
  BRIDGE_SESSIONS_LOST_TOTAL(
      Scope.BRIDGE, "/sessions_lost", "Times that a broker had forgotten a bridge's session.");

  /** What has a series of its own. */
  enum Scope {
    GATEWAY(""),
    OUTCOME("outcome"),
    OMISSION("route reason"),
    DESTINATION("destination"),
    HEALTH("destination health"),
    TABLE("destination table"),
    REASON("destination reason"),
    BRIDGE("bridge");

    private final String labels;

    Scope(String labels) {
      this.labels = labels;
    }

    List<String> labels() {
      return labels.isEmpty() ? List.of() : List.of(labels.split(" ", -1));
    }
  }

  private final Scope scope;
  private final String source;
  private final String help;

  /** The source is a JSON pointer, and after {@code =} the text that makes the value 1. */
  Metric(Scope scope, String source, String help) {
    this.scope = scope;
    this.source = source;
    this.help = help;
  }

  String fullName() {
    return "headwater_" + name().toLowerCase(Locale.ROOT);
  }

  boolean isCounter() {
    return name().endsWith("_TOTAL");
  }

  Scope scope() {
    return scope;
  }

  String help() {
    return help;
  }

  /** A text counts as 1, an array as its length, and nothing as 0. */
  double read(JsonNode subject) {
    String[] parts = source.split("=", 2);
    JsonNode value = subject.at(parts[0]);
    if (value.isTextual()) {
      return parts.length == 1 || value.asText().equals(parts[1]) ? 1 : 0;
    }
    return value.isArray() ? value.size() : value.asDouble();
  }

  /** Whether the gateway has no such figure on this machine. */
  boolean isMissingFrom(JsonNode subject) {
    return this == DISK_WRITTEN_BYTES_TOTAL && subject.at(source).isMissingNode();
  }

  /** The table in docs/reference/metrics.md. */
  static String markdown() {
    StringBuilder table =
        new StringBuilder("| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n");
    for (Metric metric : values()) {
      table.append(
          String.join(
              " | ",
              "| `" + metric.fullName() + "`",
              metric.isCounter() ? "counter" : "gauge",
              String.join(", ", metric.scope.labels()),
              metric.help + " |\n"));
    }
    return table.toString();
  }
}
