package io.headwater.app.console;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.json.Json;
import io.headwater.app.run.DestinationProbe;
import io.headwater.app.run.RunningDestination;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Signs in to a destination, and reads the schema and opens a stream of its tables. Sends no row.
 */
final class DestinationTrial {
  private static final int MAX_TABLES = 5;

  private final RecordQueue queue;
  private final RunningDestination delivery;

  DestinationTrial(List<RunningDestination> deliveries, RecordQueue queue, String name)
      throws IOException {
    this.queue = queue;
    this.delivery =
        deliveries.stream()
            .filter(each -> each.config().name().equals(name))
            .findAny()
            .orElseThrow(() -> new IOException("no destination is named " + Text.quote(name)));
  }

  /** Blocks. */
  ObjectNode run() throws IOException {
    if (delivery.config().type().isLocal()) {
      return tryTables(delivery.destination());
    }
    // One of its own, since the forwarder's may hold a token from before the secret was revoked.
    try (Destination fresh = delivery.config().createForCheck(delivery.uplink())) {
      return tryTables(fresh);
    }
  }

  private ObjectNode tryTables(Destination destination) {
    DestinationProbe calls = new DestinationProbe(destination, delivery.config().forwarding());
    List<TableName> tables = tables();
    ObjectNode json = Json.MAPPER.createObjectNode();
    ArrayNode results = json.putArray("tables");
    if (tables.isEmpty()) {
      trySignIn(calls, results.addObject());
    }
    for (TableName table : tables.subList(0, Math.min(tables.size(), MAX_TABLES))) {
      ObjectNode result = results.addObject().put("table", table.name());
      try {
        String schema = describe(calls.schema(table));
        calls.openAndClose(table);
        result.put("ok", true).put("detail", "Signed in, " + schema + ", and opened a stream.");
      } catch (DeliveryFailure failure) {
        putFailure(result, failure);
        if (failure.problem() != DeliveryFailure.Problem.TABLE) {
          break;
        }
      }
    }
    return json.put("untested", Math.max(0, tables.size() - results.size()));
  }

  private static void trySignIn(DestinationProbe calls, ObjectNode result) {
    result.put("table", "No table yet");
    try {
      calls.signIn(List.of());
      result.put("ok", true).put("detail", "Signed in. No stream was opened.");
    } catch (DeliveryFailure failure) {
      putFailure(result, failure);
    }
  }

  /** Those that have had records, and first those in trouble. */
  private List<TableName> tables() {
    Set<TableName> troubled = delivery.forwarder().holds().keySet();
    return queue.progress(delivery.config().name()).stream()
        .filter(progress -> progress.counts().accepted() > 0)
        .map(TableProgress::table)
        .filter(Objects::nonNull)
        .sorted(Comparator.comparing(table -> !troubled.contains(table)))
        .toList();
  }

  private static void putFailure(ObjectNode result, DeliveryFailure failure) {
    result.put("ok", false).put("detail", failure.detail()).put("advice", failure.advice());
  }

  private static String describe(SchemaAnswer answer) {
    TableSchema schema = answer.schema();
    return schema == null
        ? "was refused the schema (so rows go as they are)"
        : "read a schema of " + schema.columns().size() + " columns";
  }
}
