package io.headwater.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.Json;
import io.headwater.app.admin.StatusReport;
import io.headwater.app.config.Config;
import io.headwater.app.config.HealthConfig;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/** Queues a row about the gateway now and then, so that a fleet can be watched by SQL. */
public final class HealthTable {
  public static final String COLUMNS =
      "gateway STRING, store STRING, measured_at TIMESTAMP, clock STRING, ready BOOLEAN,"
          + " health STRING, last_error STRING, accepted BIGINT, delivered BIGINT, queued BIGINT,"
          + " dead_letters BIGINT, discarded BIGINT, refused BIGINT, refused_unnoticed BIGINT,"
          + " connections BIGINT, syncs BIGINT, bytes_written BIGINT, used_bytes BIGINT,"
          + " room_bytes BIGINT, backlog_bytes BIGINT, hw_id STRING";

  private static final List<String> FROM_STATUS =
      List.of(
          "clock",
          "ready",
          "accepted",
          "delivered",
          "queued",
          "dead_letters",
          "discarded",
          "refused",
          "refused_unnoticed",
          "connections",
          "syncs",
          "bytes_written");
  private static final List<String> FROM_QUEUE =
      List.of("used_bytes", "room_bytes", "backlog_bytes");

  private final Gateway gateway;
  private final UUID origin = UUID.randomUUID();
  private long rows;
  private long dueNanos;

  HealthTable(Gateway gateway) {
    this.gateway = gateway;
    this.dueNanos = gateway.core().clock().nanos();
  }

  /** Queues a row if one is due. A queue with no room refuses it, and it is not made up for. */
  void runOnce() throws Refusal {
    Core core = gateway.core();
    Config rules = core.rules();
    HealthConfig health = rules.health();
    long now = core.clock().nanos();
    if (health == null || now - dueNanos < 0 || !gateway.isReady()) {
      return;
    }
    dueNanos = now + health.interval().toNanos();
    TableName table = health.table();
    List<String> destinations =
        rules.defaultDestinations().stream().map(core.queue()::destinationKey).toList();
    Envelope envelope =
        new Envelope(
            new Sender(Protocol.HTTP, core.config().gatewayId()),
            table.name(),
            List.of(),
            new Routing(table.name(), "", JsonFormat.JSON, destinations),
            core.clock().now());
    RecordId id = new RecordId(origin, ++rows);
    byte[] row = row(new StatusReport(gateway).toJson(), id, envelope.receipt());
    core.queue().admit(table, envelope, row.length);
    core.queue()
        .write(List.of(new Change.Enqueue(table, RecordGroup.of(id, envelope, row))))
        .join();
  }

  private static byte[] row(JsonNode status, RecordId id, Receipt receipt) {
    JsonNode worst =
        status
            .path("destinations")
            .valueStream()
            .max(
                Comparator.comparing(
                    one -> StatusReport.HEALTHS.indexOf(one.path("health").asText())))
            .orElseThrow();
    ObjectNode row =
        Json.MAPPER
            .createObjectNode()
            .put("gateway", status.path("gateway_id").asText())
            .put("store", status.path("store_id").asText())
            .put("measured_at", receipt.wallMicros())
            .put("health", worst.path("health").asText())
            .put("last_error", worst.path("last_error").textValue());
    FROM_STATUS.forEach(field -> row.set(field, status.required(field)));
    FROM_QUEUE.forEach(field -> row.set(field, status.path("queue").required(field)));
    return row.put(SystemColumn.HW_ID.column(), id.toString()).toString().getBytes(UTF_8);
  }
}
