package io.headwater.local;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.SchemaAnswer;
import io.headwater.core.destination.TableSchema;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.Sizes;
import io.headwater.core.model.TableName;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Stores rows in DuckDB and answers queries. Thread-safe. DuckDB is loaded at its first use. */
public final class LocalDestination implements Destination {
  private static final Logger LOG = LoggerFactory.getLogger(LocalDestination.class);
  private static final int MAX_BATCH_BYTES = 16 * Sizes.MB;
  private static final int QUERY_THREADS = 2;
  private static final int MAX_WAITING_QUERIES = 16;
  private static final long CANCEL_PERIOD_MILLIS = 20;
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(3);

  private final Path directory;
  private final Database database;
  private final BatchWriter writer;
  private final QueryRunner queries;

  /** The forwarder's window bounds what waits here. */
  private final ExecutorService writerThread =
      Executors.newSingleThreadExecutor(daemon("headwater-local-writer"));

  private final ExecutorService queryThreads =
      new ThreadPoolExecutor(
          QUERY_THREADS,
          QUERY_THREADS,
          0,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(MAX_WAITING_QUERIES),
          daemon("headwater-local-query"));

  /** Touches nothing yet. The directory is made when it is needed, and is this database's alone. */
  public LocalDestination(Path directory) {
    this(directory, QueryLimits.DEFAULTS);
  }

  LocalDestination(Path directory, QueryLimits limits) {
    this.directory = directory;
    this.database = Database.writable(directory);
    this.writer = new BatchWriter(database);
    this.queries = new QueryRunner(database, limits);
  }

  /** Runs one read-only statement while no gateway has the database. Blocks. */
  public static SqlResult queryStopped(Path directory, String sql) throws QueryException {
    try (Database database = Database.readOnly(directory)) {
      if (!database.exists()) {
        throw new QueryException(
            "there is no local database in "
                + directory
                + " yet: run the gateway and send a record");
      }
      return new QueryRunner(database, QueryLimits.DEFAULTS).run(sql);
    }
  }

  /** Runs one read-only statement. Fails with a {@link QueryException}. */
  public CompletableFuture<SqlResult> query(String sql) {
    try {
      return call(queryThreads, () -> queries.run(sql));
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(
          new QueryException(
              queryThreads.isShutdown()
                  ? Database.CLOSED
                  : "too many queries are waiting: try again"));
    }
  }

  @Override
  public CompletableFuture<TableStream> open(TableName table) {
    return onWriterThread(
        () -> {
          try {
            writer.connect();
            return new LocalStream(table);
          } catch (SQLException e) {
            throw failure(e);
          }
        });
  }

  @Override
  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    return onWriterThread(
        () -> {
          try {
            return SchemaAnswer.of(TableSchema.growing(writer.keysOf(table)));
          } catch (SQLException e) {
            writer.disconnect();
            throw failure(e);
          }
        });
  }

  @Override
  public int maxBatchBytes() {
    return MAX_BATCH_BYTES;
  }

  @Override
  public synchronized void close() {
    if (writerThread.isShutdown()) {
      return;
    }
    database.refuseConnections();
    queryThreads.shutdown();
    writerThread.execute(writer::disconnect);
    writerThread.shutdown();
    try {
      long deadlineNanos = System.nanoTime() + CLOSE_TIMEOUT.toNanos();
      // Repeated, since a query that is just starting misses its cancellation.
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

  private <T> CompletableFuture<T> onWriterThread(Callable<T> task) {
    try {
      return call(writerThread, task);
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(failure(new SQLException(Database.CLOSED, e)));
    }
  }

  private static <T> CompletableFuture<T> call(ExecutorService threads, Callable<T> task) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    threads.execute(
        () -> {
          try {
            outcome.complete(task.call());
          } catch (Exception | OutOfMemoryError e) {
            outcome.completeExceptionally(e);
          }
        });
    return outcome;
  }

  private DeliveryFailure failure(Throwable cause) {
    return new DeliveryFailure(
        DeliveryFailure.Problem.OTHER,
        QueryException.oneLine(cause),
        "Records are held and delivery is retried; check that "
            + directory
            + " is writable, has space, and is not open in another program.");
  }

  private static ThreadFactory daemon(String name) {
    return task -> {
      Thread thread = new Thread(task, name);
      thread.setDaemon(true);
      return thread;
    };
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
      DeliveryFailure failure = ended;
      if (failure == null) {
        try {
          return writer.write(table, rows);
        } catch (SQLException | RuntimeException | OutOfMemoryError e) {
          // Later batches must not overtake this one.
          failure = failure(e);
          ended = failure;
          writer.disconnect();
        }
      }
      throw failure;
    }
  }
}
