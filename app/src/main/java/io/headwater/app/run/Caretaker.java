package io.headwater.app.run;

import io.headwater.app.config.Config;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.backlog.Healer;
import io.headwater.core.destination.TableSchema;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that heals dead letters and reports losses. With nothing changed, it touches no disk.
 */
final class Caretaker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Caretaker.class);

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "caretaker"));
  private final Healer healer;
  private @Nullable ScheduledFuture<?> rounds;
  private final @Nullable LossReporter losses;

  private Caretaker(Core core, Config config, Forwarder forwarder) throws IOException {
    Healer.Circumstances circumstances =
        new Healer.Circumstances() {
          @Override
          public String routesFingerprint() {
            return core.shaper().fingerprint() + " " + config.unroutedTable();
          }

          @Override
          public @Nullable TableSchema schema(TableName table) {
            return forwarder.schemas().kept(table);
          }

          @Override
          public long births() {
            return core.ingest().births().answers();
          }
        };
    String destination = config.destination().name();
    DeadLetterTable table = core.deadLetterTable();
    this.healer =
        new Healer(
            destination, core.queue(), core.deadLetters(), forwarder.rowMaker(), circumstances);
    this.losses = table == null ? null : new LossReporter(core.queue(), destination, table);
  }

  /** The forwarder must have started, so that it has its kept schemas. */
  static Caretaker start(Core core, Config config, Forwarder forwarder) throws IOException {
    Caretaker caretaker = new Caretaker(core, config, forwarder);
    caretaker.rounds =
        caretaker.thread.scheduleWithFixedDelay(caretaker::round, 0, 1, TimeUnit.SECONDS);
    return caretaker;
  }

  /** A round that is under way ends when the queue closes. */
  @Override
  public void close() {
    Objects.requireNonNull(rounds).cancel(false);
    thread.shutdown();
  }

  private void round() {
    try {
      if (losses != null) {
        losses.runOnce();
      }
      healer.runOnce(System.nanoTime());
    } catch (IOException | Refusal | CompletionException e) {
      // The queue reports its own trouble, and the next round tries again.
      LOG.debug("Dead letters were not looked after", e);
    }
  }
}
