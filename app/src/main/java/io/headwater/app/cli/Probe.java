package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.Json;
import io.headwater.app.backlog.Answers;
import io.headwater.app.backlog.Operation;
import io.headwater.app.backlog.RecordJson;
import io.headwater.app.config.Config;
import io.headwater.app.config.DestinationConfig;
import io.headwater.app.run.Delivery;
import io.headwater.core.backlog.TableRecord;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.SchemaAnswer;
import io.headwater.core.destination.TableSchema;
import io.headwater.core.destination.TableStream;
import io.headwater.core.fit.ClockHistory;
import io.headwater.core.fit.Identity;
import io.headwater.core.fit.MachineClock;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.shape.Shaper;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** One destination, as {@code check} talks to it beside any running gateway. Every call blocks. */
final class Probe implements AutoCloseable {
  /** Lets the destination's own, better worded timeout come first. */
  private static final Duration GRACE = Duration.ofSeconds(7);

  private final Config config;
  private final DestinationConfig target;
  private final Destination destination;
  private final @Nullable LocalDatabase local;
  private final Map<TableName, SchemaAnswer> schemas = new HashMap<>();

  /** Contacts no destination yet. */
  Probe(Config config, DestinationConfig target) throws IOException {
    this.config = config;
    this.target = target;
    this.local = target instanceof DestinationConfig.Local ? new LocalDatabase(config) : null;
    this.destination = Delivery.destination(config, target);
  }

  DestinationConfig target() {
    return target;
  }

  boolean isLocal() {
    return local != null;
  }

  boolean isHeldByGateway() {
    return local != null && local.isHeldByGateway();
  }

  /** Its rows come from a store of their own, so they leave no gap in the gateway's sequences. */
  RowMaker rowMaker() {
    UUID store = UUID.randomUUID();
    return new RowMaker(
        Shaper.of(config.routes()),
        ClockHistory.unsaved(MachineClock.system()),
        new Identity(config.gatewayId(), () -> store, target.systemColumns()),
        destination.encoding());
  }

  int maxRowBytes() {
    return destination.maxBatchBytes();
  }

  SchemaAnswer schema(TableName table) throws DeliveryFailure {
    SchemaAnswer answer = schemas.get(table);
    if (answer == null) {
      try {
        answer =
            local == null
                ? await(destination.schema(table), target.forwarding().connectTimeout())
                : SchemaAnswer.of(TableSchema.growing(local.columns(table)));
      } catch (IOException e) {
        throw localFailure(e);
      }
      schemas.put(table, answer);
    }
    return answer;
  }

  void openAndClose(TableName table) throws DeliveryFailure {
    open(table).close();
  }

  /** Returns once the destination has answered: with why it did not take the row, or with null. */
  @Nullable String write(TableName table, QueuedRecord record, Row row) throws DeliveryFailure {
    if (isHeldByGateway()) {
      return writeThroughGateway(table, record);
    }
    TableStream stream = open(table);
    try {
      List<RejectedRow> rejected =
          await(stream.send(List.of(row)), target.forwarding().ackTimeout());
      return rejected.isEmpty() ? null : rejected.get(0).reason();
    } finally {
      stream.close();
    }
  }

  @Override
  public void close() {
    destination.close();
  }

  private TableStream open(TableName table) throws DeliveryFailure {
    try {
      if (local != null) {
        local.prepareDataDir();
      }
    } catch (IOException e) {
      throw localFailure(e);
    }
    return await(destination.open(table), target.forwarding().connectTimeout());
  }

  private @Nullable String writeThroughGateway(TableName table, QueuedRecord record)
      throws DeliveryFailure {
    ObjectNode request = Json.MAPPER.createObjectNode().put("destination", target.name());
    request.set("record", RecordJson.of(new TableRecord(table, record)));
    Answers none =
        new Answers() {
          @Override
          public void item(JsonNode item) {}

          @Override
          public void progress(Object done) {}
        };
    try {
      return new AdminClient(config.place())
          .run(Operation.WRITE_ROW, request, none)
          .path("failure")
          .textValue();
    } catch (IOException e) {
      throw localFailure(e);
    }
  }

  private DeliveryFailure localFailure(IOException cause) {
    return new DeliveryFailure(
        DeliveryFailure.Problem.OTHER,
        String.valueOf(cause.getMessage()),
        "Run this as the owner of " + config.dataDir() + ", with the gateway's own config.");
  }

  private static <T> T await(CompletableFuture<T> future, Duration timeout) throws DeliveryFailure {
    try {
      return future.copy().orTimeout(timeout.plus(GRACE).toMillis(), TimeUnit.MILLISECONDS).join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof TimeoutException
          ? new DeliveryFailure(
              DeliveryFailure.Problem.TIMEOUT,
              "no answer within " + timeout.toMillis() + "ms",
              "Check the uplink, and raise the timeouts for a slow one.")
          : DeliveryFailure.from(e);
    }
  }
}
