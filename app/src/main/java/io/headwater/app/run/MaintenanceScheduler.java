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
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that does the chores, and the one that heals dead letters, since a pass over them can
 * take minutes. With nothing changed, neither touches the disk.
 */
final class MaintenanceScheduler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MaintenanceScheduler.class);

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "maintenance"));
  private final ScheduledExecutorService healingThread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "healer"));
  private final List<ScheduledFuture<?>> chores = new CopyOnWriteArrayList<>();

  /** Work that may block. */
  @FunctionalInterface
  interface Task {
    void run() throws IOException, Refusal;
  }

  /** The forwarder must have started, so that it has its kept schemas. */
  void lookAfter(OpenStore core, RunningDestination delivery) throws IOException {
    String name = delivery.config().name();
    DeadLetterTable table = core.deadLetterTable(name);
    if (table != null) {
      every(Duration.ofSeconds(1), new LossReporter(core.queue(), name, table)::runOnce);
    }
    Forwarder forwarder = delivery.forwarder();
    DeadLetterRetrier healer =
        new DeadLetterRetrier(
            name,
            core.queue(),
            core.deadLetters(),
            forwarder.rowMaker(),
            new Present(core, forwarder));
    schedule(healingThread, Duration.ofSeconds(1), () -> healer.runOnce(core.clock().nanos()));
  }

  /** Does it at once, and again after each period. */
  void every(Duration period, Task chore) {
    schedule(thread, period, chore);
  }

  private void schedule(ScheduledExecutorService executor, Duration period, Task chore) {
    AtomicBoolean hasLoggedAFault = new AtomicBoolean();
    chores.add(
        executor.scheduleWithFixedDelay(
            () -> attempt(chore, hasLoggedAFault), 0, period.toMillis(), TimeUnit.MILLISECONDS));
  }

  /** A chore that is under way ends when the queue closes. */
  @Override
  public void close() {
    chores.forEach(chore -> chore.cancel(false));
    thread.shutdown();
    healingThread.shutdown();
  }

  private static void attempt(Task chore, AtomicBoolean hasLoggedAFault) {
    try {
      chore.run();
    } catch (IOException | Refusal | CompletionException e) {
      // The queue reports its own trouble, and the next round tries again.
      LOG.debug("A chore was left for the next round", e);
    } catch (RuntimeException e) {
      if (!hasLoggedAFault.getAndSet(true)) {
        LOG.error("A chore failed, and is tried again", e);
      }
    } catch (Error e) {
      // The executor would drop the chore for good, without a word.
      FatalErrors.report(e);
    }
  }

  private record Present(OpenStore core, Forwarder forwarder)
      implements DeadLetterRetrier.FitConditions {
    @Override
    public String routesFingerprint() {
      return core.rulesFingerprint();
    }

    @Override
    public @Nullable TableSchema schema(TableName table) {
      return forwarder.schemas().kept(table);
    }

    @Override
    public long formatRevision() {
      return core.ingest().formatRevision();
    }
  }
}
