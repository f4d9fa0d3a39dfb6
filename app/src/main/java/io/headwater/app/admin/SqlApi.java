package io.headwater.app.admin;

import io.headwater.core.destination.database.LocalDatabase;
import io.headwater.core.destination.database.QueryException;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.TableProgress;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Answers {@code /api/sql} from the local destination. */
public final class SqlApi {
  public static final String NOT_LOCAL =
      "sql queries the local destination, and this gateway sends its rows elsewhere; query them"
          + " there";

  /** How long a query waits for the records that were acknowledged before it. */
  private static final long CATCH_UP_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final long POLL_MILLIS = 25;

  private final @Nullable LocalDatabase local;
  private final Supplier<List<TableProgress>> progress;

  SqlApi(@Nullable LocalDatabase local, Supplier<List<TableProgress>> progress) {
    this.local = local;
    this.progress = progress;
  }

  Future<String> query(Buffer body) {
    Context context = Vertx.currentContext();
    String sql;
    try {
      sql = Arguments.read(body, List.of("sql")).path("sql").asText();
    } catch (IOException e) {
      return Future.failedFuture(ApiError.badRequest(e.getMessage()));
    }
    LocalDatabase database = local;
    if (database == null) {
      return Future.failedFuture(ApiError.badRequest(NOT_LOCAL));
    }
    Map<Optional<TableName>, Long> acknowledged = new HashMap<>();
    progress
        .get()
        .forEach(
            table -> acknowledged.put(Optional.ofNullable(table.table()), table.lastSequence()));
    return caughtUp(acknowledged, System.nanoTime() + CATCH_UP_NANOS, context.owner())
        .compose(ready -> Future.fromCompletionStage(database.query(sql), context))
        .compose(result -> context.executeBlocking(() -> Json.MAPPER.writeValueAsString(result)))
        .recover(
            failure ->
                Future.failedFuture(
                    failure instanceof QueryException
                        ? ApiError.badRequest(failure.getMessage())
                        : failure));
  }

  private Future<Void> caughtUp(
      Map<Optional<TableName>, Long> acknowledged, long deadlineNanos, Vertx vertx) {
    boolean behind =
        progress.get().stream()
            .anyMatch(
                table ->
                    table.cursor()
                        <= acknowledged.getOrDefault(Optional.ofNullable(table.table()), 0L));
    return behind && deadlineNanos - System.nanoTime() > 0
        ? vertx.timer(POLL_MILLIS).compose(later -> caughtUp(acknowledged, deadlineNanos, vertx))
        : Future.succeededFuture();
  }
}
