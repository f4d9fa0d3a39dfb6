package io.headwater.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.config.Config;
import io.headwater.app.json.Json;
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
import io.headwater.core.status.DeliveryStatus;
import io.headwater.core.status.DestinationStatus;
import io.headwater.core.status.GatewayStatus;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/** Queues a row about the gateway now and then, so that a fleet can be watched by SQL. */
public final class HealthTable {
  public static final String COLUMNS =
      "gateway STRING, store STRING, measured_at TIMESTAMP, clock STRING, ready BOOLEAN,"
          + " health STRING, last_error STRING, accepted BIGINT, delivered BIGINT, queued BIGINT,"
          + " dead_letters BIGINT, discarded BIGINT, refused BIGINT, refused_unnoticed BIGINT,"
          + " connections BIGINT, syncs BIGINT, bytes_written BIGINT, used_bytes BIGINT,"
          + " room_bytes BIGINT, backlog_bytes BIGINT, hw_id STRING";

  private final OpenStore store;
  private final Supplier<GatewayStatus> status;
  private final UUID origin = UUID.randomUUID();
  private long rows;
  private long dueNanos;

  HealthTable(OpenStore store, Supplier<GatewayStatus> status) {
    this.store = store;
    this.status = status;
    this.dueNanos = store.clock().nanos();
  }

  /** Queues a row if one is due. A row that a full queue refuses is not sent later. */
  void runOnce() throws Refusal {
    Config config = store.rules().config();
    TableName table = config.healthTable();
    long now = store.clock().nanos();
    if (table == null || now - dueNanos < 0) {
      return;
    }
    GatewayStatus present = status.get();
    if (!present.ready()) {
      return;
    }
    dueNanos = now + config.healthInterval().toNanos();
    List<String> destinations =
        config.defaultDestinations().stream().map(store.queue()::destinationKey).toList();
    Sender sender = new Sender(Protocol.HTTP, store.config().gatewayId());
    Routing routing = new Routing(table.name(), "", JsonFormat.JSON, destinations);
    Envelope envelope = new Envelope(sender, table.name(), List.of(), routing, store.clock().now());
    RecordId id = new RecordId(origin, ++rows);
    byte[] row = row(present, id, envelope.receipt());
    store.queue().admit(table, envelope, row.length);
    Change enqueue = new Change.Enqueue(table, RecordGroup.of(id, envelope, row));
    store.queue().write(List.of(enqueue)).join();
  }

  private static byte[] row(GatewayStatus status, RecordId id, Receipt receipt) {
    DeliveryStatus worst =
        status.destinations().stream()
            .map(DestinationStatus::delivery)
            .max(Comparator.comparing(DeliveryStatus::health))
            .orElseThrow();
    ObjectNode row = Json.MAPPER.createObjectNode();
    row.put("gateway", status.gatewayId())
        .put("store", status.storeId())
        .put("measured_at", receipt.wallMicros())
        .put("health", worst.health().label())
        .put("last_error", worst.lastError())
        .put("clock", status.clock())
        .put("ready", status.ready())
        .setAll(Json.MAPPER.<ObjectNode>valueToTree(status.counts()));
    row.put("refused", status.refused())
        .put("refused_unnoticed", status.refusedUnnoticed())
        .put("connections", status.connections())
        .put("syncs", status.syncs())
        .put("bytes_written", status.bytesWritten())
        .put("used_bytes", status.queue().usedBytes())
        .put("room_bytes", status.queue().roomBytes())
        .put("backlog_bytes", status.queue().backlogBytes())
        .put(SystemColumn.HW_ID.column(), id.toString());
    return row.toString().getBytes(UTF_8);
  }
}
