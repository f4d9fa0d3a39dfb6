package io.headwater.app.admin;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.config.Config;
import io.headwater.app.run.Delivery;
import io.headwater.app.run.Gateway;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.TableTransport;
import io.headwater.core.forward.DeliveryHold;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.badrows.BadRowReport;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Address;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.source.ConnectorHealth;
import io.headwater.core.source.Listener;
import io.headwater.storage.RocksQueue;
import io.headwater.storage.ledger.DestinationProgress;
import io.headwater.storage.salvage.Incident;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the answer to {@code /api/status}, from memory alone. */
public final class StatusReport {
  /** Each health, from best to worst. */
  public static final List<String> HEALTHS =
      List.of(
          "ok", BadRowStatus.DEGRADED, UplinkReport.OVER_BUDGET, "retrying", "paused", "blocked");

  private final Gateway gateway;
  private final Config config;
  private final RocksQueue queue;

  public StatusReport(Gateway gateway) {
    this.gateway = gateway;
    this.config = gateway.core().config();
    this.queue = gateway.core().queue();
  }

  public ObjectNode toJson() {
    ObjectNode status = JsonNodeFactory.instance.objectNode();
    status
        .put("gateway_id", config.gatewayId())
        .put("store_id", queue.id().toString())
        .put("ready", gateway.isReady())
        .put("clock", gateway.deliveries().get(0).forwarder().rowMaker().clock().present().label());
    ArrayNode destinations = JsonNodeFactory.instance.arrayNode();
    ArrayNode tables = JsonNodeFactory.instance.arrayNode();
    RecordCounts totals = RecordCounts.ZERO;
    for (Delivery delivery : gateway.deliveries()) {
      totals = totals.plus(putDestination(destinations.addObject(), tables, delivery));
    }
    putCounts(status, totals);
    for (RefusalCounts.Outcome outcome :
        List.of(RefusalCounts.Outcome.REFUSED, RefusalCounts.Outcome.REFUSED_UNNOTICED)) {
      status.put(label(outcome), gateway.core().ingest().refusals().get(outcome));
    }
    OmissionsJson.put(status, gateway.core().ingest().devices().omissions());
    status
        .put("records_in", gateway.watch().recordsIn())
        .put("bytes_in", gateway.watch().bytesIn())
        .put("bytes_out", gateway.watch().bytesOut())
        .put("syncs", queue.syncs())
        .put("bytes_written", queue.bytesWritten())
        .put("acks", queue.acks())
        .put("ack_micros", queue.ackMicros());
    status
        .putObject("queue")
        .put("used_bytes", queue.usedBytes())
        .put("max_bytes", config.queue().maxBytes())
        .put("room_bytes", queue.roomBytes())
        .put("backlog_bytes", queue.backlogBytes())
        .put("dead_letter_bytes", queue.deadLetterBytes())
        .put("pushback", queue.pushback())
        .put("fault", queue.fault());
    ArrayNode incidents = status.putArray("incidents");
    for (Incident incident : queue.incidents()) {
      incidents
          .addObject()
          .put("time", incident.time().toString())
          .put("lost", incident.lost())
          .put("more_may_be_missing", incident.moreMayBeMissing())
          .put("summary", incident.summary());
    }
    gateway.deliveries().forEach(delivery -> LocalReport.addIncidents(incidents, delivery));
    ArrayNode addresses = status.putArray("listeners");
    for (Listener listener : gateway.sources().listeners()) {
      for (Address address : listener.addresses()) {
        addresses
            .addObject()
            .put("protocol", listener.protocol().label())
            .put("address", address.toString());
      }
    }
    status
        .put("connections", gateway.accessControl().connections())
        .put("failed_logins", gateway.accessControl().failedLogins());
    ArrayNode bridges = status.putArray("bridges");
    gateway.sources().connectorHealth().forEach(bridge -> putBridge(bridges.addObject(), bridge));
    status.set("destinations", destinations);
    status.set("tables", tables);
    return status;
  }

  /** Adds its tables too, and returns their sum. */
  private RecordCounts putDestination(ObjectNode json, ArrayNode tables, Delivery delivery) {
    Map<TableName, DeliveryHold> troubles = delivery.forwarder().holds();
    Map<TableName, BadRowReport> badRows = delivery.forwarder().badRows();
    DestinationProgress standing = queue.destinationProgress(delivery.config().name());
    RecordCounts sum = standing.idle().counts();
    for (TableProgress progress : standing.tables()) {
      sum = sum.plus(progress.counts());
      if (progress.counts().accepted() > 0) {
        ObjectNode table = tables.addObject();
        putTable(table, delivery, progress, troubles);
        BadRowStatus.put(table, Stream.ofNullable(badRows.get(progress.table())).toList());
      }
    }
    if (standing.idle().counts().accepted() > 0) {
      ObjectNode idle = tables.addObject();
      putTable(idle, delivery, standing.idle(), troubles);
      idle.put("table", "(idle tables)");
    }
    json.put("name", delivery.config().name()).put("type", delivery.config().type().name());
    putCounts(json, sum);
    boolean paused = delivery.forwarder().isPaused();
    json.put("paused", paused);
    putHealth(json, paused, worst(troubles.values()));
    UplinkReport.put(json, delivery);
    BadRowStatus.put(json, badRows.values());
    LocalReport.putStorage(json, delivery);
    return sum;
  }

  private static void putTable(
      ObjectNode json,
      Delivery delivery,
      TableProgress progress,
      Map<TableName, DeliveryHold> troubles) {
    TableName table = progress.table();
    Forwarder forwarder = delivery.forwarder();
    json.put("table", table == null ? "(no table)" : table.name())
        .put("destination", delivery.config().name());
    putCounts(json, progress.counts());
    ObjectNode reasons = json.putObject("discarded_by_reason");
    new TreeMap<>(progress.discards())
        .forEach((reason, count) -> reasons.put(label(reason), count));
    putHealth(
        json, table != null && forwarder.isPaused(), table == null ? null : troubles.get(table));
    if (table != null) {
      KnownSchema known = forwarder.schemas().known(table);
      json.put("schema", describe(known)).put("dropped_fields", forwarder.droppedFields(table));
      String advice = delivery.config().tableSql().recordIdAdvice(table, known.schema());
      if (advice != null) {
        json.put("schema_advice", advice);
      }
      TableTransport way = delivery.destination().transport(table);
      if (way != null) {
        json.put("way", way.name()).put("way_reason", way.reason());
      }
    }
  }

  private static void putBridge(ObjectNode json, ConnectorHealth bridge) {
    json.put("name", bridge.name())
        .put("broker", bridge.broker())
        .put("state", bridge.state().label())
        .put("last_error", bridge.lastError())
        .put("advice", bridge.advice())
        .put("stored", bridge.stored())
        .put("dead_letters", bridge.deadLetters())
        .put("ignored", bridge.ignored())
        .put("dropped", bridge.dropped())
        .put("stray", bridge.stray())
        .put("connections", bridge.connections())
        .put("sessions_lost", bridge.sessionsLost());
  }

  private static String describe(KnownSchema known) {
    TableSchema schema = known.schema();
    if (schema == null) {
      return known.refused() ? "hidden" : "unknown";
    }
    if (known.refused()) {
      return "unconfirmed";
    }
    return schema.isFixed() ? "known" : "growing";
  }

  private static void putCounts(ObjectNode json, RecordCounts counts) {
    json.put("accepted", counts.accepted())
        .put("delivered", counts.delivered())
        .put("queued", counts.queued())
        .put("dead_letters", counts.deadLetters())
        .put("discarded", counts.discarded());
  }

  private static void putHealth(ObjectNode json, boolean paused, @Nullable DeliveryHold trouble) {
    if (paused || trouble == null) {
      json.put("health", paused ? "paused" : "ok");
      return;
    }
    DeliveryFailure failure = trouble.failure();
    json.put("health", healthOf(trouble))
        .put("problem", label(failure.problem()))
        .put("last_error", failure.detail())
        .put("advice", failure.advice())
        .put("since", trouble.since().truncatedTo(ChronoUnit.SECONDS).toString());
  }

  private static @Nullable DeliveryHold worst(Collection<DeliveryHold> troubles) {
    return troubles.stream()
        .max(Comparator.comparing(trouble -> HEALTHS.indexOf(healthOf(trouble))))
        .orElse(null);
  }

  private static String healthOf(DeliveryHold trouble) {
    DeliveryFailure.Problem problem = trouble.failure().problem();
    if (problem == DeliveryFailure.Problem.BUDGET) {
      return UplinkReport.OVER_BUDGET;
    }
    return problem.kind() == DeliveryFailure.Kind.SETUP ? "blocked" : "retrying";
  }

  static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
