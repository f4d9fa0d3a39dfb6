package io.headwater.app.run;

import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.model.FatalErrors;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the gateway's periodic tasks on one thread, and retries dead letters on another, since a
 * pass over them can take minutes. Derived tables get a third, if there are any. While nothing
 * changes, no thread touches the disk.
 */
final class MaintenanceScheduler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceScheduler.class);

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "maintenance"));
  private final ScheduledExecutorService retryThread =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "dead-letter-retry"));

  private final ScheduledExecutorService deriveThread =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "derive"));

  /** Work that may block. */
  @FunctionalInterface
  interface Task {
    void run() throws IOException, Refusal;
  }

  /** Reports losses and retries dead letters. The forwarder must have loaded its kept schemas. */
  void scheduleDeadLetterTasks(OpenStore store, RunningDestination running) throws IOException {
    String name = running.name();
    DeadLetterTable table = store.deadLetterTables().get(name);
    if (table != null) {
      every(Duration.ofSeconds(1), new LossReporter(store.queue(), name, table)::runOnce);
    }
    Forwarder forwarder = running.forwarder();
    CurrentConditions current = new CurrentConditions(store, forwarder);
    DeadLetterRetrier retrier =
        new DeadLetterRetrier(
            name, store.queue(), store.deadLetters(), forwarder.rowMaker(), current);
    schedule(retryThread, Duration.ofSeconds(1), () -> retrier.runOnce(store.clock().nanos()));
  }

  void scheduleDeriving(Duration period, Task derive, Task retryDeadLetters) {
    schedule(deriveThread, period, derive);
    schedule(retryThread, Duration.ofSeconds(1), retryDeadLetters);
  }

  /** Runs the task at once, and again after each period. */
  void every(Duration period, Task task) {
    schedule(thread, period, task);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // An attempt never throws, and shutdown cancels it.
  private static void schedule(ScheduledExecutorService executor, Duration period, Task task) {
    AtomicBoolean hasLoggedAFault = new AtomicBoolean();
    executor.scheduleWithFixedDelay(
        () -> attempt(task, hasLoggedAFault), 0, period.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Stops scheduling tasks. One that is under way ends when the queue closes. */
  @Override
  public void close() {
    thread.shutdown();
    retryThread.shutdown();
    deriveThread.shutdown();
  }

  private static void attempt(Task task, AtomicBoolean hasLoggedAFault) {
    try {
      task.run();
    } catch (IOException | Refusal | CompletionException e) {
      // The queue reports its own faults, and the next round tries again.
      LOG.debug("A maintenance task was left for the next round", e);
    } catch (RuntimeException e) {
      if (!hasLoggedAFault.getAndSet(true)) {
        LOG.error("A maintenance task failed, and is tried again", e);
      }
    } catch (Error e) {
      // The executor would silently drop the task for good.
      FatalErrors.report(e);
    }
  }

  private record CurrentConditions(OpenStore store, Forwarder forwarder)
      implements DeadLetterRetrier.FitConditions {
    @Override
    public String routesFingerprint() {
      return store.rules().fingerprint();
    }

    @Override
    public @Nullable TableSchema schema(TableName table) {
      return forwarder.schemas().kept(table);
    }

    @Override
    public long formatRevision() {
      return store.ingest().formatRevision();
    }
  }
}
