package io.headwater.core.forward;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.forward.badrows.BatchChoice;
import io.headwater.core.forward.badrows.NeighbourCheck.Decision;
import io.headwater.core.forward.badrows.RejectionHandler;
import io.headwater.core.forward.batch.BatchReader.RecordFilter;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.pacing.SendWindow;
import io.headwater.core.forward.priority.LaneCursor;
import io.headwater.core.forward.priority.ScheduledLane;
import io.headwater.core.forward.schema.SchemaGate;
import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.schema.TableSchema;
import io.vertx.core.AsyncResult;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Sends one table's records to one destination. Every event ends in {@link #step}.
 *
 * <pre>
 * Closed -> AwaitingTurn -> AwaitingSchema -> Opening -> Open -> Closed   idle, old, another's turn
 *                                 |              |        |
 *                                 +--------------+--------+----> BackingOff -> Closed   on failure
 * </pre>
 */
final class Lane implements ScheduledLane {
  private sealed interface State {}

  private record Closed() implements State {}

  private record AwaitingTurn() implements State {}

  private record AwaitingSchema() implements State {}

  private record Opening(CompletableFuture<SendWindow> attempt, long deadlineNanos)
      implements State {}

  private record Open(SendWindow window) implements State {}

  private record BackingOff() implements State {}

  private final TableName table;
  private final LaneContext shared;
  private final ForwardContext context;
  private final ForwardSettings settings;
  private final Scheduler scheduler;
  private final DeadlineTimer timer;
  private final OutcomeRecorder outcomes;
  private final FlushDeadline flush;
  private final RetrySchedule retry;
  private final RejectionHandler rejections;
  private final SchemaGate schemaGate;
  private final LaneCursor cursor;
  private final HighPriorityPolicy highPriority;
  private final TableLanes siblings;

  private State state = new Closed();

  /** Set from when records begin to pile up, in an outage or a pause, until a stream opens. */
  private boolean hasBacklog;

  /** Until an accepted probe is saved, its record still looks unsent, so the lane reads nothing. */
  private boolean isSavingProbe;

  /** {@code hasBacklog} says that the table has records from before the forwarder started. */
  Lane(TableLanes siblings, LaneContext shared, LaneCursor cursor, boolean hasBacklog) {
    this.siblings = siblings;
    this.table = siblings.table();
    this.shared = shared;
    this.cursor = cursor;
    this.hasBacklog = hasBacklog;
    this.context = shared.context();
    this.settings = context.settings();
    this.scheduler = context.scheduler();
    this.timer = new DeadlineTimer(scheduler, this::step);
    this.flush = new FlushDeadline(shared);
    this.outcomes = new OutcomeRecorder(table, shared, siblings::step);
    this.highPriority = new HighPriorityPolicy(cursor, context);
    this.retry = new RetrySchedule(table, shared, highPriority);
    this.schemaGate = new SchemaGate(table, context, shared.schemas(), this::step);
    this.rejections =
        new RejectionHandler(
            table, context, shared.pool(), shared.badRows(), cursor, siblings.acceptedBatches());
  }

  @Override
  public TableName table() {
    return table;
  }

  @Override
  public boolean isBacklogLane() {
    return cursor.isBacklog();
  }

  @Override
  public Priority priority() {
    return cursor.priority();
  }

  @Override
  public boolean mayOpenFirst() {
    return highPriority.mayOpenFirst();
  }

  void retryNow() {
    if (unsent() != null) {
      flush.expire();
    }
    schemaGate.reset();
    retry.reset();
    step();
  }

  void schemaChanged() {
    if (settings.metered()) {
      flush.awaitHealedLetters();
    }
    if (state instanceof BackingOff) {
      retry.reset();
    }
    step();
  }

  @Override
  public void step() {
    if (state instanceof BackingOff && (unsent() == null || retry.isDue(timer))) {
      state = new Closed();
    }
    if (state instanceof Closed) {
      SequenceRange unsent = unsent();
      if (unsent == null) {
        retry.reset();
        shared.budget().release(this);
        shared.holds().cleared(this);
      } else if (shared.isPaused().getAsBoolean()) {
        shared.budget().release(this);
        hasBacklog = true;
      } else if (!siblings.isStopping() && (opensAtOnce() || isBatchDue(unsent))) {
        askForStream(unsent);
      }
    } else if (state instanceof AwaitingTurn && unsent() != null) {
      shared.pool().requestStream(this);
    } else if (state instanceof Opening opening && timer.isDue(opening.deadlineNanos())) {
      timedOut("no stream opened", settings.connectTimeout());
    } else if (state instanceof Open open) {
      stepOpen(open.window());
    }
  }

  private void askForStream(SequenceRange unsent) {
    if (isHeldByBudget(unsent, null)) {
      hasBacklog = true;
    } else {
      state = new AwaitingTurn();
      shared.pool().requestStream(this);
    }
  }

  private boolean isHeldByBudget(@Nullable SequenceRange unsent, @Nullable SendWindow window) {
    boolean isHeld = shared.budget().holds(this, unsent, window);
    if (isHeld) {
      shared.holds().waitsForBudget(this);
    }
    return isHeld;
  }

  @Override
  public boolean declinesStream() {
    if (unsent() != null && !shared.isPaused().getAsBoolean() && !siblings.isStopping()) {
      return false;
    }
    state = new Closed();
    scheduler.execute(this::step);
    return true;
  }

  @Override
  public void open() {
    state = new AwaitingSchema();
    long askedNanos = scheduler.nanos();
    shared.holds().awaitsAnswer(this, () -> askedNanos);
    // The schema read has its own deadline, so that on a slow link the open gets its full time.
    scheduler.whenDone(
        schemaGate.beforeOpen(),
        known -> {
          if (known.succeeded()) {
            shared.pool().schemaKnown(this);
            openWith(known.result().schema());
          } else {
            failed(DeliveryFailure.from(known.cause()));
          }
        });
  }

  private void openWith(@Nullable TableSchema schema) {
    CompletableFuture<TableStream> stream = context.destination().open(table, schema);
    Opening opening =
        new Opening(
            stream.thenApply(open -> new SendWindow(open, schema, shared.arbiter())),
            scheduler.nanos() + settings.connectTimeout().toNanos());
    state = opening;
    scheduler.whenDone(opening.attempt(), result -> opened(opening, result));
    step();
  }

  boolean isAtRest() {
    return outcomes.isSaved() && !(state instanceof Open open && !open.window().isEmpty());
  }

  boolean hasProbe() {
    return isSavingProbe || rejections.isProbing();
  }

  boolean isIdle() {
    return state instanceof Closed && outcomes.isSaved() && unsent() == null;
  }

  private void opened(Opening opening, AsyncResult<SendWindow> result) {
    if (!state.equals(opening)) {
      if (result.succeeded()) {
        result.result().close();
      }
    } else if (result.succeeded()) {
      state = new Open(result.result());
      flush.expire();
      if (settings.draining().liveFirst() && hasBacklog && outcomes.isSaved()) {
        cursor.leaveBacklogBehind(context.progress(table));
      }
      hasBacklog = false;
      shared.pool().opened(this);
      siblings.step();
    } else {
      failed(DeliveryFailure.from(result.cause()));
    }
  }

  private void stepOpen(SendWindow window) {
    if (window.isEmpty()) {
      shared.holds().awaitsNothing(this);
    } else if (timer.isDue(window.progressNanos() + settings.ackTimeout().toNanos())) {
      shared.pacer().timedOut(window);
      timedOut("no ack came", settings.ackTimeout());
      return;
    }
    // The range and its filter share one snapshot: after a commit in between, the filter could
    // forget which records in the range were sent ahead.
    TableProgress progress = context.progress(table);
    SequenceRange unsent = cursor.unsent(progress);
    window.setUnsent(unsent == null ? 0 : unsent.size());
    KnownSchema known = shared.schemas().known(table);
    if (!window.isRetiring()
        && (shared.isPaused().getAsBoolean()
            || !Objects.equals(known.schema(), window.schema)
            || isHeldByBudget(unsent, window)
            || shared.pool().reclaims(this, window, unsent != null, timer))) {
      window.retire();
    }
    if (window.isRetiring() && window.isEmpty()) {
      window.close();
      release(new Closed());
    } else if (unsent != null && !window.isRetiring() && !siblings.isStopping()) {
      if (schemaGate.isWaiting()) {
        schemaGate.refreshWhenDue(timer, this::refreshed);
      } else if (isBatchDue(unsent) && !cursor.mustWaitWith(unsent) && hasRoom(window)) {
        read(window, schemaGate.forBatch(known), unsent, progress);
      }
    }
  }

  /** A failed schema read retires the stream. The next open then waits for the schema. */
  private void refreshed(boolean succeeded) {
    if (!succeeded && state instanceof Open open) {
      open.window().retire();
    }
    step();
  }

  private @Nullable SequenceRange unsent() {
    return cursor.unsent(context.progress(table));
  }

  /** On a metered link, only a backlog gets a stream before its batch is due. */
  private boolean opensAtOnce() {
    return !settings.metered() || hasBacklog || isBacklogLane();
  }

  private boolean isBatchDue(SequenceRange unsent) {
    return priority() == Priority.HIGH
        || flush.isDue(unsent.size() >= rejections.maxRecords(unsent.first()), timer);
  }

  private boolean hasRoom(SendWindow window) {
    isSavingProbe &= !outcomes.isSaved();
    return window.size() < rejections.maxBatches(cursor.firstUnconfirmed())
        && !isSavingProbe
        && siblings.letsSend(this, rejections.needsProbe())
        && !outcomes.isFull()
        && shared.budget().batchBytes(this, window) > 0
        && shared.arbiter().tryBeginRead(this, window);
  }

  private void read(
      SendWindow window, KnownSchema known, SequenceRange unsent, TableProgress progress) {
    int maxRecords = Math.min(rejections.maxRecords(unsent.first()), shared.arbiter().maxRecords());
    int maxBytes = shared.maxBatchBytes(this, window);
    BatchChoice.Chooser chooser = rejections.chooser(unsent);
    RecordFilter filter =
        cursor.filter(progress, rejections.isProbing(), rejections.isSearching(unsent.first()));
    BatchChoice.RangeReader source =
        (wanted, records) -> shared.reader().read(table, known, filter, wanted, records, maxBytes);
    scheduler
        .blocking(() -> chooser.choose(source, maxRecords))
        .onComplete(
            result -> {
              if (isCurrent(window) && result.succeeded()) {
                take(window, result.result(), progress.lastSequence());
              } else if (isCurrent(window)) {
                failed(LaneFailures.unreadableQueue(result.cause()));
              }
              // Ask to read again before freeing the reader, or this lane misses every other turn.
              step();
              shared.arbiter().endRead();
              wakeOthers();
            });
  }

  private void take(SendWindow window, BatchChoice choice, long newest) {
    if (!rejections.admits(choice, window)) {
      return;
    }
    RowBatch batch = choice.result().batch();
    if (batch != null && rejections.isProbe(batch)) {
      send(window, batch, choice);
      return;
    }
    schemaGate.awaitSchemaNewerThan(choice.result().misfitSequence());
    if (batch == null
        || (batch.lost() && !isStillUnsent(batch.range()))
        || !schemaGate.admits(batch, choice.result().leavesMisfits())) {
      return;
    }
    if ((!batch.unfit().isEmpty() || rejections.mayBlame(batch))
        && !context.queue().hasRoomForRejections()) {
      // Batches in flight may yet make room, and must not be sent twice, so let them finish.
      if (window.isEmpty()) {
        failed(LaneFailures.noRoomForDeadLetters());
      } else {
        window.retire();
      }
      return;
    }
    cursor.sent(batch.range());
    // A range may end early, at a probe or a high record; the records after it keep their deadline.
    if (batch.range().last() >= newest) {
      flush.clear();
    }
    send(window, batch, choice);
  }

  /** Tells a loss from the harmless gap that records leave if discarded during their read. */
  private boolean isStillUnsent(SequenceRange range) {
    SequenceRange unsent = unsent();
    return unsent != null && unsent.first() == range.first() && unsent.last() >= range.last();
  }

  private void send(SendWindow window, RowBatch batch, BatchChoice choice) {
    shared.budget().sent(this, window, batch);
    shared.arbiter().sent(priority(), batch);
    SendWindow.Sent sent = window.add(batch);
    shared.holds().awaitsAnswer(this, window::progressNanos);
    scheduler.whenDone(
        rejections.send(choice, batch, window),
        result -> {
          if (isCurrent(window) && result.succeeded()) {
            window.answer(sent, result.result(), this::confirmed);
            wakeOthers();
          } else if (isCurrent(window)) {
            failed(DeliveryFailure.from(result.cause()));
          }
        });
  }

  private void confirmed(RowBatch batch, List<RejectedRow> rejected) {
    boolean isProbe = rejections.isProbe(batch);
    rejections.confirmed(batch, rejected);
    if (isProbe) {
      isSavingProbe = true;
      outcomes.record(batch, rejected, Set.of());
    } else {
      settle(batch, rejected);
    }
  }

  private void settle(RowBatch batch, List<RejectedRow> rejected) {
    cursor.confirmed(batch.range());
    retry.succeeded();
    highPriority.confirmed();
    shared.holds().cleared(this);
    outcomes.record(batch, rejected, cursor.routes());
  }

  private void timedOut(String what, Duration limit) {
    context.destination().suspectConnection();
    failed(DeliveryFailure.timeout(what, limit));
  }

  private void failed(DeliveryFailure failure) {
    boolean routine = failure.isRoutine();
    DeliveryFailure shown = failure;
    if (state instanceof Open open) {
      SendWindow window = open.window();
      List<RowBatch> unconfirmed = window.close();
      RowBatch part = RowBatch.confirmedPart(unconfirmed, window.stream.partialAck());
      if (part != null) {
        settle(part, List.of());
      }
      Decision verdict = rejections.failed(unconfirmed, failure, window);
      if (verdict != null) {
        schemaGate.rowRejected();
        routine = verdict != Decision.HOLD;
        shown = LaneFailures.noRowAccepted(failure);
      }
      if (verdict == Decision.BLAME) {
        settle(unconfirmed.get(0), List.of(new RejectedRow(0, failure.detail())));
      }
      if (failure.problem() == DeliveryFailure.Problem.ROTATED && !routine) {
        routine = window.hasConfirmed();
        shared.pool().serverEndedAt(scheduler.nanos() - window.openedNanos);
      }
    }
    if (failure.reopen() == DeliveryFailure.Reopen.WITH_NEW_SCHEMA) {
      shared.schemas().expire(table);
    }
    cursor.rewind();
    flush.expire();
    highPriority.failed(failure.problem());
    // A held bad row starts no backlog, since the lane needs the newer records as probes.
    hasBacklog |= !routine && failure.problem().kind() != DeliveryFailure.Kind.BAD_ROW;
    if (routine) {
      release(new Closed());
    } else {
      if (failure.problem() == DeliveryFailure.Problem.UNREACHABLE) {
        shared.pacer().connectionFailed();
      }
      retry.failed(failure.problem());
      schemaGate.failed(retry.isRefused());
      shared.holds().failed(this, retry.withAdvice(shown));
      release(new BackingOff());
    }
  }

  private void release(State next) {
    state = next;
    shared.holds().awaitsNothing(this);
    rejections.released();
    shared.budget().release(this);
    shared.pool().release(this);
    scheduler.execute(this::wakeOthers);
  }

  /** Wakes the waiting lanes before this table's, so a busy table cannot keep the reader. */
  private void wakeOthers() {
    shared.pool().admit();
    shared.arbiter().wakeReaders();
    siblings.step();
  }

  private boolean isCurrent(SendWindow window) {
    return state instanceof Open open && open.window() == window;
  }
}
