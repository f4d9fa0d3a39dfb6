package io.headwater.core.forward;

import io.headwater.core.clock.Scheduler;
import io.headwater.core.model.TableName;
import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** When one lane needs its table's schema read again, and whether it may go on without. */
final class SchemaGate {
  /**
   * The least time between two refreshes for unfit records, so that a trickle of them shares one.
   */
  private static final long DOUBT_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final TableName table;
  private final SchemaCache schemas;
  private final Scheduler scheduler;

  /** A record that does not fit, and waits for a schema that is newer than itself. */
  private long doubtedSequence;

  private long nextDoubtNanos;
  private boolean rejected;
  private boolean refreshing;

  SchemaGate(TableName table, SchemaCache schemas, Scheduler scheduler) {
    this.scheduler = scheduler;
    this.nextDoubtNanos = scheduler.nanos();
    this.table = table;
    this.schemas = schemas;
  }

  /** The schema to open a stream with. A kept one will do, unless a record waits for a newer. */
  CompletableFuture<KnownSchema> beforeOpen() {
    KnownSchema known = schemas.known(table);
    boolean keptWillDo = known.isUsable() && !isWaiting();
    if (keptWillDo && !rejected && !schemas.isOld(table)) {
      return CompletableFuture.completedFuture(known);
    }
    rejected = false;
    CompletableFuture<KnownSchema> fresh = schemas.refresh(table);
    return keptWillDo ? fresh.exceptionally(failure -> known) : fresh;
  }

  void rowRejected() {
    rejected = true;
  }

  void doubt(long sequence) {
    doubtedSequence = sequence;
  }

  boolean isWaiting() {
    return doubtedSequence > schemas.known(table).coveredSequence();
  }

  /** Starts the refresh that a record waits for, when it is due. Reports whether it succeeded. */
  void refreshWhenDue(Alarm alarm, Consumer<Boolean> onDone) {
    if (refreshing || !alarm.isDue(nextDoubtNanos)) {
      return;
    }
    refreshing = true;
    nextDoubtNanos = scheduler.nanos() + DOUBT_PERIOD_NANOS;
    Future.fromCompletionStage(schemas.refresh(table))
        .onComplete(
            result ->
                scheduler.execute(
                    () -> {
                      refreshing = false;
                      onDone.accept(result.succeeded());
                    }));
  }
}
