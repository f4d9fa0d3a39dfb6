package io.headwater.app.console;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.Json;
import io.headwater.app.config.DestinationConfig;
import io.headwater.app.run.Delivery;
import io.headwater.app.run.Gateway;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.SchemaAnswer;
import io.headwater.core.destination.TableSchema;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.model.Text;
import io.headwater.core.queue.Progress;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * Signs in to a destination, and reads the schema and opens a stream of its tables. Sends no row.
 */
final class DestinationTrial {
  private static final int MAX_TABLES = 5;

  /** Lets the destination's own, better worded timeout come first. */
  private static final Duration GRACE = Duration.ofSeconds(7);

  /** To be told that it is missing, a client must have signed in. */
  private static final TableName ANY_TABLE = new TableName("headwater.check.sign_in");

  private final Gateway gateway;
  private final Delivery delivery;
  private final Duration patience;

  DestinationTrial(Gateway gateway, String name) throws IOException {
    this.gateway = gateway;
    this.delivery =
        gateway.deliveries().stream()
            .filter(each -> each.config().name().equals(name))
            .findAny()
            .orElseThrow(() -> new IOException("no destination is named " + Text.quote(name)));
    this.patience = delivery.config().forwarding().connectTimeout().plus(GRACE);
  }

  /** Blocks. */
  ObjectNode run() throws IOException {
    if (delivery.config() instanceof DestinationConfig.Local) {
      return tryTables(delivery.destination());
    }
    // One of its own, since the forwarder's may hold a token from before the secret was revoked.
    try (Destination fresh = Delivery.destination(gateway.core().config(), delivery.config())) {
      return tryTables(fresh);
    }
  }

  private ObjectNode tryTables(Destination destination) {
    List<TableName> tables = tables();
    ObjectNode json = Json.MAPPER.createObjectNode();
    ArrayNode results = json.putArray("tables");
    if (tables.isEmpty()) {
      trySignIn(destination, results.addObject());
    }
    for (TableName table : tables.subList(0, Math.min(tables.size(), MAX_TABLES))) {
      ObjectNode result = results.addObject().put("table", table.name());
      try {
        String schema = describe(await(destination.schema(table)));
        await(destination.open(table).thenAccept(TableStream::close).thenApply(closed -> true));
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

  private void trySignIn(Destination destination, ObjectNode result) {
    result.put("table", "No table yet");
    try {
      await(destination.schema(ANY_TABLE));
    } catch (DeliveryFailure failure) {
      if (failure.problem() != DeliveryFailure.Problem.TABLE) {
        putFailure(result, failure);
        return;
      }
    }
    result.put("ok", true).put("detail", "Signed in. No stream was opened.");
  }

  /** Those that have had records, and first those in trouble. */
  private List<TableName> tables() {
    Set<TableName> troubled = delivery.forwarder().troubles().keySet();
    return gateway.core().queue().progress(delivery.config().name()).stream()
        .filter(progress -> progress.counts().accepted() > 0)
        .map(Progress::table)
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

  private <T> T await(CompletableFuture<T> step) throws DeliveryFailure {
    try {
      return step.copy().orTimeout(patience.toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof TimeoutException
          ? new DeliveryFailure(
              DeliveryFailure.Problem.TIMEOUT,
              "no answer within " + patience.toSeconds() + " s",
              "Check the uplink, and raise the timeouts for a slow one.")
          : DeliveryFailure.from(e);
    }
  }
}
