package io.headwater.core.forward.schema;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.context.ForwardSettings.SchemaPeriods;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one lane needs its table's schema read again, and whether it may go on without.
 *
 * <p>A stream takes rows by the table as it was at the open, so a stream that does not check the
 * schema itself needs a read near its open.
 *
 * <p>A misfit waits for a schema that is newer than itself. Once such reads keep showing no change,
 * it becomes a dead letter at once and a read follows; the retrier of dead letters takes the letter
 * back if that read shows a change.
 */
public final class SchemaGate {
  private final TableName table;
  private final Destination destination;
  private final SchemaCache schemas;
  private final SchemaPeriods periods;
  private final Scheduler scheduler;
  private final MisfitReadLimiter misfitReads;
  private final DeadlineTimer followUp;
  private final Runnable onRead;

  /** The sequence of a record that does not fit, and waits for a schema newer than itself. */
  private long misfitSequence;

  private @Nullable TableSchema lastSeen;
  private boolean rejected;
  private boolean failedSinceLastBatch;
  private boolean refusedSinceLastBatch;
  private long openNanos;
  private boolean refreshing;

  public SchemaGate(TableName table, ForwardContext context, SchemaCache schemas, Runnable onRead) {
    this.table = table;
    this.destination = context.destination();
    this.schemas = schemas;
    this.periods = context.settings().schemaPeriods();
    this.scheduler = context.scheduler();
    this.misfitReads =
        new MisfitReadLimiter(periods.troubled(), scheduler, this::refreshInBackground);
    this.followUp = new DeadlineTimer(scheduler, this::followUpOpen);
    this.onRead = onRead;
  }

  /** The schema for a new stream. The cached one will do, unless a record needs a newer one. */
  public CompletableFuture<KnownSchema> beforeOpen() {
    KnownSchema known = schemas.known(table);
    boolean keptWillDo = known.isUsable() && !awaitsNewerSchema();
    boolean readsForRejection = rejected && misfitReads.isDue();
    if (readsForRejection) {
      misfitReads.began();
    } else if (rejected) {
      misfitReads.readWhenDue();
    }
    rejected = false;
    openNanos = scheduler.nanos();
    // After a refusal the open will probably fail again, and the first batch can wait for the read.
    boolean canWait = refusedSinceLastBatch || (checksTypesAtOpen() && !failedSinceLastBatch);
    Duration trusted = canWait ? periods.steady() : periods.shortest();
    if (keptWillDo && !readsForRejection && !schemas.isOlderThan(table, trusted)) {
      return CompletableFuture.completedFuture(known);
    }
    CompletableFuture<KnownSchema> fresh = schemas.refresh(table);
    return keptWillDo ? fresh.exceptionally(failure -> known) : fresh;
  }

  /** The schema that the next batch is fitted to. */
  public KnownSchema forBatch(KnownSchema known) {
    schemas.markUsed(table);
    if (lastSeen != null && !Objects.equals(lastSeen, known.schema())) {
      misfitReads.reset();
    }
    lastSeen = known.schema();
    return judgesAtOnce() ? known.coveringAll() : known;
  }

  /**
   * Whether a batch may go as it was fitted. If not, the schema is being read, and the batch must
   * be made again: no later read could mend a row that was sent with a field dropped or unchecked.
   */
  public boolean admits(RowBatch batch, boolean leavesMisfits) {
    long covered = schemas.known(table).coveredSequence();
    long newerRecords = batch.range().last() - covered;
    boolean drops = !batch.droppedFields().isEmpty();
    // An operator who mends a refusal may also change the table.
    boolean needsRecent = leavesMisfits || (drops && newerRecords > 0) || refusedSinceLastBatch;
    boolean followsFailure = failedSinceLastBatch;
    failedSinceLastBatch = false;
    refusedSinceLastBatch = false;
    // With a fixed period, the timer alone keeps the schema as recent as the user asked for.
    boolean adapts = !periods.isFixed();
    boolean isOld = schemas.isOlderThan(table, periods.shortest());
    boolean isTooOld = adapts && needsRecent && isOld;
    if (adapts && drops && batch.range().first() > covered && misfitReads.isDue()) {
      misfitReads.began();
      isTooOld = true;
    }
    if (schemas.isExpired(table) || (schemas.hasFailed(table) ? followsFailure : isTooOld)) {
      refreshThen(succeeded -> onRead.run());
    } else if (isTooOld || (isOld && newerRecords >= periods.busyRecords())) {
      // Rows do not wait for a routine read, nor for repeated reads while the catalog is down.
      refreshInBackground();
    }
    if (!batch.unfit().isEmpty() && newerRecords > 0 && judgesAtOnce()) {
      misfitReads.readWhenDue();
    }
    followUpOpen();
    return !refreshing;
  }

  public void rowRejected() {
    rejected = true;
  }

  /** Notes a failure of the lane. {@code isRefusal} is false if the link is at fault. */
  public void failed(boolean isRefusal) {
    failedSinceLastBatch = true;
    refusedSinceLastBatch |= isRefusal;
  }

  /** Ends the pause between schema reads, so that the next misfit gets a read of its own. */
  public void reset() {
    misfitReads.reset();
  }

  public void awaitSchemaNewerThan(long sequence) {
    misfitSequence = sequence;
  }

  public boolean isWaiting() {
    return refreshing || awaitsNewerSchema();
  }

  /** Starts the read that a record waits for, when due, and tells {@code onDone} its success. */
  public void refreshWhenDue(DeadlineTimer timer, Consumer<Boolean> onDone) {
    if (refreshing || (!misfitReads.isPutOff() && !timer.isDue(misfitReads.nextNanos()))) {
      return;
    }
    misfitReads.began();
    refreshThen(onDone);
  }

  /** Reads the schema while the lane waits. */
  private void refreshThen(Consumer<Boolean> onDone) {
    refreshing = true;
    scheduler.whenDone(
        schemas.refresh(table),
        result -> {
          refreshing = false;
          onDone.accept(result.succeeded());
        });
  }

  /** Schedules a read, since a stream opened on a cached schema may have seen a newer table. */
  private void followUpOpen() {
    if (periods.isFixed() || schemas.isExpired(table)) {
      return;
    }
    long readNanos = scheduler.nanos() - schemas.ageNanos(table);
    if (openNanos - readNanos > 0
        && !checksTypesAtOpen()
        && followUp.isDue(readNanos + periods.shortest().toNanos())) {
      refreshInBackground();
    }
  }

  private boolean checksTypesAtOpen() {
    TableTransport transport = destination.transport(table);
    return transport != null && transport.checksTypesAtOpen();
  }

  private boolean awaitsNewerSchema() {
    return misfitSequence > schemas.known(table).coveredSequence() && !judgesAtOnce();
  }

  private boolean judgesAtOnce() {
    return misfitReads.isPutOff() && !schemas.hasFailed(table);
  }

  private void refreshInBackground() {
    scheduler.whenDone(schemas.refresh(table), ignored -> {});
  }
}
