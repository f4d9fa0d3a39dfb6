package io.headwater.core.forward.schema;

import io.headwater.core.clock.Scheduler;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.model.TableName;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Gets schemas for senders, on the forwarder's thread. Senders choose the names and each read costs
 * bytes on the uplink, so the reads are rationed.
 */
public final class SchemaLookup {
  static final Duration PERIOD = Duration.ofMinutes(1);
  static final int READS_PER_PERIOD = 256;

  /** A sender waits no longer than this for a read, since the uplink may be down. */
  static final Duration MAX_WAIT = Duration.ofSeconds(3);

  private final SchemaCache schemas;
  private final Scheduler scheduler;
  private final BooleanSupplier mayRead;
  private long periodStartNanos;
  private int reads;

  public SchemaLookup(SchemaCache schemas, Scheduler scheduler, BooleanSupplier mayRead) {
    this.schemas = schemas;
    this.scheduler = scheduler;
    this.mayRead = mayRead;
    this.periodStartNanos = scheduler.nanos();
  }

  /** Answers with what is known, after a read if one is due. A slow read answers a second time. */
  public void lookUp(TableName table, Consumer<KnownSchema> answer) {
    if (scheduler.nanos() - periodStartNanos >= PERIOD.toNanos()) {
      periodStartNanos = scheduler.nanos();
      reads = 0;
    }
    boolean isDue =
        schemas.isOlderThan(table, PERIOD)
            || (schemas.isAsking(table) && !schemas.known(table).isUsable());
    if (!isDue || reads == READS_PER_PERIOD || !mayRead.getAsBoolean()) {
      answer.accept(schemas.known(table));
      return;
    }
    reads++;
    Runnable now = () -> answer.accept(schemas.known(table));
    Scheduler.Timer deadline = scheduler.after(MAX_WAIT.toNanos(), now);
    scheduler.whenDone(
        schemas.refresh(table),
        readOrFailed -> {
          deadline.cancel();
          now.run();
        });
  }
}
