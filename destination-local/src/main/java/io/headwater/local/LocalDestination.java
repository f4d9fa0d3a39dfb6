package io.headwater.local;

import static io.headwater.local.sql.DatabaseFile.CLOSED;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.concurrent.Completions;
import io.headwater.core.concurrent.DaemonThreads;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.destination.database.LocalDatabase;
import io.headwater.core.destination.database.LocalStatus;
import io.headwater.core.destination.database.QueryException;
import io.headwater.core.destination.database.SqlResult;
import io.headwater.core.destination.type.DestinationContext.QueueView;
import io.headwater.core.model.FatalErrors;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Sizes;
import io.headwater.local.query.QueryGate;
import io.headwater.local.query.QueryRunner;
import io.headwater.local.query.QueryRunner.QueryLimits;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbErrors;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores rows in DuckDB and answers queries. Thread-safe. DuckDB is loaded at its first use. */
public final class LocalDestination implements LocalDatabase {
  private static final Logger LOG = LoggerFactory.getLogger(LocalDestination.class);
  private static final int MAX_BATCH_BYTES = 16 * Sizes.MB;
  private static final int QUERY_THREADS = 2;
  private static final int MAX_WAITING_QUERIES = 16;
  private static final long CANCEL_PERIOD_MILLIS = 20;
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

  private final Path directory;
  private final DatabaseFile database;
  private final QueryGate gate = new QueryGate();
  private final LocalStore store;
  private final QueryRunner queries;
  private final QueryLimits queryLimits;
  private @Nullable Future<?> upkeep;

  /** The writer's thread. The forwarder's window bounds the tasks that wait for it. */
  private final ScheduledExecutorService writerThread =
      Executors.newSingleThreadScheduledExecutor(
          new DefaultThreadFactory("headwater-local-writer", true));

  private final ExecutorService queryThreads =
      DaemonThreads.pool("headwater-local-query", QUERY_THREADS, MAX_WAITING_QUERIES);

  /** Touches nothing yet. The directory is made when it is needed, and is this database's alone. */
  public LocalDestination(
      Path directory,
      LocalLimits limits,
      QueueView queue,
      MachineClock clock,
      QueryLimits queryLimits) {
    this.directory = directory;
    this.database = DatabaseFile.writable(directory);
    this.store = new LocalStore(database, gate, limits, queue, clock);
    this.queries = new QueryRunner(database, queryLimits);
    this.queryLimits = queryLimits;
  }

  /** Makes the directory if it can, and does a round of {@link #maintain} every second. */
  @Override
  public synchronized void start() {
    try {
      database.createDirectory();
    } catch (IOException e) {
      LOG.debug("The local directory is made when a record needs it", e);
    }
    upkeep = writerThread.scheduleWithFixedDelay(this::maintainOrReport, 0, 1, TimeUnit.SECONDS);
  }

  /** Opens the database if there is one, mends it and deletes what is past the limits. */
  public CompletableFuture<LocalStatus> maintain() {
    return onWriterThread(store::maintain);
  }

  @Override
  public synchronized void setLimits(LocalLimits limits) {
    if (!writerThread.isShutdown()) {
      writerThread.execute(() -> store.setLimits(limits));
    }
  }

  @Override
  public LocalStatus status() {
    return store.status();
  }

  @Override
  public CompletableFuture<SqlResult> query(String sql) {
    try {
      return Completions.call(queryThreads, () -> queryAndSalvage(sql));
    } catch (RejectedExecutionException e) {
      String reason =
          queryThreads.isShutdown() ? CLOSED : "too many queries are waiting: try again";
      return CompletableFuture.failedFuture(new QueryException(reason));
    }
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    return onWriterThread(
        () -> {
          store.requireRoom(0);
          return new LocalStream(table);
        });
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return onWriterThread(() -> SchemaAnswer.of(TableSchema.growing(store.keysOf(table))));
  }

  @Override
  public DestinationTraits traits() {
    return new DestinationTraits(
        MAX_BATCH_BYTES,
        /* namesRejectedRows= */ true,
        /* isOverUplink= */ false,
        /* timeColumn= */ null);
  }

  @Override
  public synchronized void close() {
    if (writerThread.isShutdown()) {
      return;
    }
    database.refuseConnections();
    queryThreads.shutdown();
    gate.open();
    if (upkeep != null) {
      upkeep.cancel(false);
    }
    writerThread.execute(store::close);
    writerThread.shutdown();
    try {
      long deadlineNanos = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
      // Cancel repeatedly, since a query that is just starting misses its cancellation.
      do {
        queries.cancelAll();
      } while (!queryThreads.awaitTermination(CANCEL_PERIOD_MILLIS, TimeUnit.MILLISECONDS)
          && deadlineNanos - System.nanoTime() > 0);
      if (!writerThread.awaitTermination(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS)) {
        LOG.warn("The local database is still busy; it recovers from its log at the next start");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void maintainOrReport() {
    try {
      store.maintain();
    } catch (Error e) {
      // The executor would silently stop the upkeep for good.
      FatalErrors.report(e);
    }
  }

  private SqlResult queryAndSalvage(String sql) throws QueryException, InterruptedException {
    try {
      return queryOnce(sql);
    } catch (QueryException e) {
      if (!DuckDbErrors.isDamageFoundByQuery(e)) {
        throw e;
      }
      awaitWriter(() -> store.queryMetDamage(String.valueOf(e.getMessage())));
      return queryOnce(sql);
    }
  }

  private SqlResult queryOnce(String sql) throws QueryException, InterruptedException {
    // Only the writer may open the database, since it checks the files first.
    if (!store.isOpen()) {
      awaitWriter(store::open);
    }
    gate.enter(queryLimits.timeoutSeconds());
    try {
      return queries.run(sql);
    } finally {
      gate.leave();
    }
  }

  private void awaitWriter(LocalStore.Work work) throws QueryException, InterruptedException {
    Callable<Boolean> task =
        () -> {
          work.run();
          return true;
        };
    try {
      onWriterThread(task).get(QueryLimits.DEFAULTS.timeoutSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw new QueryException(
          DeliveryFailure.from(Objects.requireNonNullElse(e.getCause(), e)).detail());
    } catch (TimeoutException e) {
      throw new QueryException(QueryGate.BUSY);
    }
  }

  /** Runs a task on the caller's thread, which is the writer's, and recovers from its failure. */
  private <T> T attempt(Callable<T> task) throws DeliveryFailure {
    try {
      return task.call();
    } catch (DeliveryFailure e) {
      throw e;
    } catch (Exception | OutOfMemoryError e) {
      store.recover(e);
      throw DuckDbErrors.isDiskFull(e) ? store.diskFull(e) : failure(e);
    }
  }

  private <T> CompletableFuture<T> onWriterThread(Callable<T> task) {
    try {
      return Completions.call(writerThread, () -> attempt(task));
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(failure(new SQLException(CLOSED, e)));
    }
  }

  private DeliveryFailure failure(Throwable cause) {
    String advice =
        "Records are held and delivery is retried; check that "
            + directory
            + " is writable, has space, and is not open in another program.";
    return new DeliveryFailure(DeliveryFailure.Problem.OTHER, DuckDbErrors.oneLine(cause), advice);
  }

  private final class LocalStream implements TableStream {
    private final TableName table;
    private volatile @Nullable DeliveryFailure ended;

    LocalStream(TableName table) {
      this.table = table;
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      return onWriterThread(() -> write(rows));
    }

    @Override
    public void close() {
      ended = failure(new SQLException("the stream is closed"));
    }

    private List<RejectedRow> write(List<Row> rows) throws DeliveryFailure {
      if (ended != null) {
        throw ended;
      }
      try {
        return attempt(() -> store.write(table, rows));
      } catch (DeliveryFailure e) {
        // Later batches must not overtake this one.
        ended = e;
        throw e;
      }
    }
  }
}
