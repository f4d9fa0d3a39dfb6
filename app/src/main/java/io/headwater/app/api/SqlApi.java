package io.headwater.app.api;

import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.CommandKind;
import io.headwater.app.admin.CommandOutput;
import io.headwater.app.run.OpenStore;
import io.headwater.app.run.RunningDestination;
import io.headwater.core.destination.database.LocalDatabase;
import io.headwater.core.destination.database.QueryException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.queue.TableProgress;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The command that queries the local destination. */
public record SqlApi(OpenStore store, List<RunningDestination> destinations) {
  public static final AdminCommand<SqlApi, Request, SqlResult> COMMAND =
      new AdminCommand<>(
          "/api/sql", CommandKind.QUERY, Request.class, SqlResult.class, SqlApi::run);
  public static final String NOT_LOCAL =
      "sql queries the local destination, and this gateway sends its rows elsewhere; query them"
          + " there";

  /** How long a query waits for the records that were acknowledged before it. */
  private static final long CATCH_UP_NANOS = TimeUnit.SECONDS.toNanos(5);

  public record Request(@Nullable String sql) {}

  private SqlResult run(Request request, CommandOutput output) throws IOException {
    for (RunningDestination running : destinations) {
      LocalDatabase database = running.local();
      if (database != null) {
        awaitAcknowledgedRecords(running.name());
        try {
          return database.query(Objects.requireNonNullElse(request.sql(), "")).join();
        } catch (CompletionException e) {
          if (e.getCause() instanceof QueryException refused) {
            throw new IOException(refused.getMessage(), e);
          }
          throw e;
        }
      }
    }
    throw new IOException(NOT_LOCAL);
  }

  private void awaitAcknowledgedRecords(String destination) {
    long deadlineNanos = System.nanoTime() + CATCH_UP_NANOS;
    for (TableProgress progress : store.queue().progress(destination)) {
      if (progress.table() != null) {
        store.awaitDelivery(destination, progress.table(), progress.lastSequence(), deadlineNanos);
      }
    }
  }
}
