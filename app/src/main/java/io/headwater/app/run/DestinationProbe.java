package io.headwater.app.run;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Tries a destination out, for {@code check} and the console. Every call blocks. */
public final class DestinationProbe {
  /** Added to each timeout, so that the destination's own, better worded timeout comes first. */
  private static final Duration GRACE = Duration.ofSeconds(7);

  /** A table that need not exist: only a signed-in client is told that a table is missing. */
  private static final TableName ANY_TABLE = new TableName("headwater.check.sign_in");

  private interface Call<T> {
    T run() throws DeliveryFailure;
  }

  private final Destination destination;
  private final ForwardSettings timeouts;
  private final Map<TableName, SchemaAnswer> schemas = new HashMap<>();

  /** The caller closes the destination. */
  public DestinationProbe(Destination destination, ForwardSettings timeouts) {
    this.destination = destination;
    this.timeouts = timeouts;
  }

  /**
   * Signs in by asking for the first table's schema. A missing table is no failure. With no table
   * to open a stream to, it also connects to where rows go.
   */
  public void signIn(List<TableName> tables) throws DeliveryFailure {
    try {
      schema(tables.isEmpty() ? ANY_TABLE : tables.get(0));
    } catch (DeliveryFailure failure) {
      if (failure.problem() != DeliveryFailure.Problem.TABLE) {
        throw failure;
      }
    }
    if (tables.isEmpty()) {
      await(destination.reachEndpoint(), timeouts.connectTimeout());
    }
  }

  /** Reads a table's schema. An answer is remembered, and a failure is not. */
  public SchemaAnswer schema(TableName table) throws DeliveryFailure {
    SchemaAnswer answer = schemas.get(table);
    if (answer == null) {
      answer = await(destination.schema(table), timeouts.connectTimeout());
      schemas.put(table, answer);
    }
    return answer;
  }

  /** Opens a stream and closes it, even if it opens only after the timeout. */
  public void openAndClose(TableName table) throws DeliveryFailure {
    Duration timeout = timeouts.connectTimeout();
    retryIfRoutine(() -> await(open(table).thenAccept(TableStream::close), timeout));
  }

  /** Writes a row and waits. Returns why the destination rejected it, or null if it took it. */
  public @Nullable String write(TableName table, Row row) throws DeliveryFailure {
    List<RejectedRow> rejected = retryIfRoutine(() -> send(table, row));
    return rejected.isEmpty() ? null : rejected.get(0).reason();
  }

  private List<RejectedRow> send(TableName table, Row row) throws DeliveryFailure {
    TableStream stream = await(open(table), timeouts.connectTimeout());
    try {
      return await(stream.send(List.of(row)), timeouts.ackTimeout());
    } finally {
      stream.close();
    }
  }

  private CompletableFuture<TableStream> open(TableName table) {
    SchemaAnswer known = schemas.get(table);
    return known == null ? destination.open(table) : destination.open(table, known.schema());
  }

  /** Retries once after a routine failure, on which the destination may change its transport. */
  private static <T> T retryIfRoutine(Call<T> call) throws DeliveryFailure {
    try {
      return call.run();
    } catch (DeliveryFailure failure) {
      if (!failure.isRoutine()) {
        throw failure;
      }
      return call.run();
    }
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
