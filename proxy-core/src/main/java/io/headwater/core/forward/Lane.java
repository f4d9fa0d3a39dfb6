package io.headwater.core.forward;

import io.headwater.core.clock.DeadlineTimer;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.forward.badrows.BatchChoice;
import io.headwater.core.forward.badrows.NeighbourCheck.Verdict;
import io.headwater.core.forward.badrows.RejectionHandler;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.forward.batch.RecordFilter;
import io.headwater.core.forward.batch.RowBatch;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.pacing.Retirement;
import io.headwater.core.forward.pacing.SendWindow;
import io.headwater.core.forward.priority.HighPriorityPolicy;
import io.headwater.core.forward.priority.LaneCursor;
import io.headwater.core.forward.retry.RetrySchedule;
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
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One table's way to one destination. Every event ends in {@link #step}, which does what is due.
 *
 * <pre>
 * Closed -> InLine -> AwaitingSchema -> Opening -> Open -> Closed    idle, old, or another's turn
 *                           |              |        |
 *                           +--------------+--------+----> Resting -> Closed    after a failure
 * </pre>
 */
public final class Lane {
  private sealed interface Link {}

  private record Closed() implements Link {}

  private record InLine() implements Link {}

  private record AwaitingSchema() implements Link {}

  private record Opening(CompletableFuture<SendWindow> attempt, long deadlineNanos)
      implements Link {}

  private record Open(SendWindow window) implements Link {}

  private record Resting() implements Link {}

  private static final long HEALING_NANOS = Duration.ofSeconds(5).toNanos();

  private final TableName table;
  private final LaneContext outlet;
  private final ForwardSettings settings;
  private final Scheduler scheduler;
  private final DeadlineTimer alarm;
  private final CursorSaver saver;
  private final OutcomeRecorder settler;
  private final Retirement retirement;
  private final RetrySchedule retry;
  private final RejectionHandler search;
  private final SchemaGate schemaGate;
  private final LaneCursor span;
  private final HighPriorityPolicy urgency;
  private final TableLanes siblings;

  private Link link = new Closed();
  private boolean interrupted;
  private OptionalLong flushDueNanos = OptionalLong.empty();

  /** Until an accepted probe is saved, the lane would take its record for unsent. */
  private boolean isSavingProbe;

  /** {@code hasBacklog} if its records are from before the start. */
  Lane(TableLanes siblings, LaneContext outlet, LaneCursor span, boolean hasBacklog) {
    this.siblings = siblings;
    this.span = span;
    this.interrupted = hasBacklog;
    this.table = siblings.table();
    this.outlet = outlet;
    this.settings = outlet.settings();
    this.scheduler = outlet.scheduler();
    this.alarm = new DeadlineTimer(scheduler, this::step);
    this.saver = new CursorSaver(outlet.queue(), scheduler, siblings::step);
    this.urgency = new HighPriorityPolicy(span, settings.ackTimeout(), scheduler.random());
    this.settler = new OutcomeRecorder(table, outlet, saver);
    this.retirement =
        new Retirement(settings.idleTimeout(), outlet.streamAge(), outlet.pool(), alarm);
    this.retry = new RetrySchedule(table, outlet, urgency);
    this.search = new RejectionHandler(table, outlet, span, siblings.acceptedBatches());
    this.schemaGate = new SchemaGate(table, outlet, this::step);
  }

  public TableName table() {
    return table;
  }

  public boolean isBehind() {
    return span.isBehind();
  }

  /**
   * That of the records that it sends next, as of its last step. If it is high, all of them are.
   */
  public Priority priority() {
    return span.priority();
  }

  public boolean isHealth() {
    return table.equals(outlet.queue().priorities().healthTable());
  }

  public boolean mayOpenFirst() {
    return urgency.mayOpenFirst();
  }

  void retryNow() {
    if (unsent() != null) {
      flushDueNanos = OptionalLong.of(scheduler.nanos());
    }
    schemaGate.reset();
    retry.reset();
    step();
  }

  void schemaChanged() {
    if (settings.uplink().metered()) {
      // The dead letters that now heal have waited long enough.
      flushDueNanos =
          OptionalLong.of(
              scheduler.nanos() + Math.min(HEALING_NANOS, settings.flushPeriod().toNanos()));
    }
    if (link instanceof Resting) {
      retry.reset();
    }
    step();
  }

  public void step() {
    if (link instanceof Resting && (unsent() == null || retry.isDue(alarm))) {
      link = new Closed();
    }
    if (link instanceof Closed) {
      SequenceRange unsent = unsent();
      if (unsent == null) {
        retry.reset();
        outlet.budget().release(this);
        outlet.troubles().cleared(this);
      } else if (outlet.paused().getAsBoolean()) {
        outlet.budget().release(this);
        interrupted = true;
      } else if (!siblings.isStopping() && (opensAtOnce() || isBatchDue(unsent))) {
        askForStream(unsent);
      }
    } else if (link instanceof InLine && unsent() != null) {
      outlet.pool().requestStream(this);
    } else if (link instanceof Opening opening && alarm.isDue(opening.deadlineNanos())) {
      timedOut("no stream opened", settings.connectTimeout());
    } else if (link instanceof Open open) {
      stepOpen(open.window());
    }
  }

  private void askForStream(SequenceRange unsent) {
    if (outlet.budget().holds(this, unsent, null)) {
      interrupted = true;
    } else {
      link = new InLine();
      outlet.pool().requestStream(this);
    }
  }

  /** Called by the pool before it gives a place, which the lane may no longer need. */
  public boolean leavesLine() {
    if (unsent() != null && !outlet.paused().getAsBoolean() && !siblings.isStopping()) {
      return false;
    }
    link = new Closed();
    scheduler.execute(this::step);
    return true;
  }

  /** Called by the pool, when this lane has its place. */
  public void open() {
    link = new AwaitingSchema();
    // The cache has its own deadline, so that a slow link leaves the stream all of its time.
    scheduler.whenDone(
        schemaGate.beforeOpen(),
        known -> {
          if (known.succeeded()) {
            outlet.pool().schemaKnown(this);
            openWith(known.result().schema());
          } else {
            failed(DeliveryFailure.from(known.cause()));
          }
        });
  }

  private void openWith(@Nullable TableSchema schema) {
    Opening opening =
        new Opening(
            outlet
                .destination()
                .open(table, schema)
                .thenApply(stream -> new SendWindow(stream, schema, outlet, scheduler.nanos())),
            scheduler.nanos() + settings.connectTimeout().toNanos());
    link = opening;
    scheduler.whenDone(opening.attempt(), result -> opened(opening, result));
    step();
  }

  boolean isAtRest() {
    return saver.isSaved() && !(link instanceof Open open && !open.window().isEmpty());
  }

  boolean hasProbe() {
    return isSavingProbe || search.isProbing();
  }

  boolean isIdle() {
    return link instanceof Closed && saver.isSaved() && unsent() == null;
  }

  private void opened(Opening opening, AsyncResult<SendWindow> result) {
    if (!link.equals(opening)) {
      if (result.succeeded()) {
        result.result().close();
      }
    } else if (result.succeeded()) {
      link = new Open(result.result());
      // What waited for the stream need not wait for a flush too.
      flushDueNanos = OptionalLong.of(scheduler.nanos());
      if (settings.draining().liveFirst() && interrupted && saver.isSaved()) {
        span.leaveBacklogBehind(progress());
      }
      interrupted = false;
      outlet.pool().opened(this);
      siblings.step();
    } else {
      failed(DeliveryFailure.from(result.cause()));
    }
  }

  private void stepOpen(SendWindow window) {
    if (!window.isEmpty() && alarm.isDue(outlet.pacer().ackDeadlineNanos(window))) {
      outlet.pacer().timedOut(window);
      timedOut("no ack came", settings.ackTimeout());
      return;
    }
    // One snapshot for the range and its filter: a commit in between could make the filter forget
    // the records in the range that went ahead.
    TableProgress progress = progress();
    SequenceRange unsent = span.unsent(progress);
    window.setUnsent(unsent == null ? 0 : unsent.size());
    KnownSchema known = outlet.schemas().known(table);
    window.retiring =
        window.retiring
            || outlet.paused().getAsBoolean()
            || !Objects.equals(known.schema(), window.schema)
            || outlet.budget().holds(this, unsent, window)
            || retirement.claims(this, window, unsent != null);
    if (window.retiring && window.isEmpty()) {
      window.close();
      release(new Closed());
    } else if (unsent != null && !window.retiring && !siblings.isStopping()) {
      if (schemaGate.isWaiting()) {
        schemaGate.refreshWhenDue(alarm, this::refreshed);
      } else if (isBatchDue(unsent) && !span.mustWaitWith(unsent) && hasRoom(window)) {
        read(window, schemaGate.forBatch(known), unsent, progress);
      }
    }
  }

  /** After a failure the stream is given up, and the next open holds until the schema is read. */
  private void refreshed(boolean succeeded) {
    if (!succeeded && link instanceof Open open) {
      open.window().retiring = true;
    }
    step();
  }

  private @Nullable SequenceRange unsent() {
    return span.unsent(progress());
  }

  private TableProgress progress() {
    return outlet.queue().progress(outlet.name(), table);
  }

  /** On a metered link, only a backlog gets a stream before its batch is due. */
  private boolean opensAtOnce() {
    return !settings.uplink().metered() || interrupted || isBehind();
  }

  private boolean isBatchDue(SequenceRange unsent) {
    if (priority() == Priority.HIGH) {
      return true;
    }
    if (flushDueNanos.isEmpty()) {
      flushDueNanos =
          OptionalLong.of(scheduler.nanos() + outlet.pool().flushNanos(settings.flushPeriod()));
    }
    return unsent.size() >= search.maxRecords(unsent.first())
        || outlet.flushesAtOnce().getAsBoolean()
        || alarm.isDue(flushDueNanos.getAsLong());
  }

  private boolean hasRoom(SendWindow window) {
    isSavingProbe &= !saver.isSaved();
    return window.size() < search.maxBatches(span.firstUnconfirmed())
        && !isSavingProbe
        && siblings.letsSend(this, search.needsProbe())
        && !saver.isFull()
        && outlet.budget().batchBytes(this, window) > 0
        && outlet.turns().tryBeginRead(this, window);
  }

  private void read(
      SendWindow window, KnownSchema known, SequenceRange unsent, TableProgress progress) {
    int maxRecords = Math.min(search.maxRecords(unsent.first()), outlet.throttle().maxRecords());
    int maxBytes = outlet.maxBatchBytes(this, window);

    BatchChoice.Chooser chooser = search.chooser(unsent);
    RecordFilter selection =
        span.selection(progress, search.isProbing(), search.isCareful(unsent.first()));
    BatchChoice.Source source =
        (wanted, records) ->
            outlet.reader().read(table, known, selection, wanted, records, maxBytes);
    scheduler
        .blocking(() -> chooser.choose(source, maxRecords))
        .onComplete(
            result -> {
              if (isCurrent(window) && result.succeeded()) {
                take(window, result.result(), progress.lastSequence());
              } else if (isCurrent(window)) {
                failed(Failures.unreadableQueue(result.cause()));
              }
              // It joins the line before the reader is free, or it would miss every other turn.
              step();
              outlet.turns().endRead();
              carryOn();
            });
  }

  private void take(SendWindow window, BatchChoice choice, long newest) {
    if (!search.admits(choice, window)) {
      return;
    }
    RowBatch batch = choice.reading().batch();
    if (batch != null && search.isProbe(batch)) {
      send(window, batch, choice);
      return;
    }
    schemaGate.doubt(choice.reading().doubtedSequence());
    if (batch == null
        || (batch.lost() && !isStillUnsent(batch.range()))
        || !schemaGate.admits(batch, choice.reading().leavesMisfits())) {
      return;
    }
    if ((!batch.unfit().isEmpty() || search.mayBlame(batch))
        && !outlet.queue().hasRoomForRejections()) {
      // What is in flight may yet make room, and must not be sent twice.
      if (window.isEmpty()) {
        failed(Failures.noRoomForDeadLetters());
      } else {
        window.retiring = true;
      }
      return;
    }
    span.sent(batch.range());
    // A stretch may end at a probe or a high record, and those behind it have waited too.
    if (batch.range().last() >= newest) {
      flushDueNanos = OptionalLong.empty();
    }
    send(window, batch, choice);
  }

  /** Records that were discarded while they were being read leave a gap too, which is no loss. */
  private boolean isStillUnsent(SequenceRange range) {
    SequenceRange unsent = unsent();
    return unsent != null && unsent.first() == range.first() && unsent.last() >= range.last();
  }

  private void send(SendWindow window, RowBatch batch, BatchChoice choice) {
    long nowNanos = scheduler.nanos();
    outlet.budget().sent(this, window, batch);
    outlet.throttle().sent(batch.rows(), batch.rowBytes(), nowNanos);
    outlet.turns().sent(priority(), batch.rowBytes());
    SendWindow.Sent sent = window.add(batch, nowNanos);
    scheduler.whenDone(
        search.send(choice, batch, window),
        (AsyncResult<List<RejectedRow>> result) -> {
          if (isCurrent(window) && result.succeeded()) {
            sent.answer = result.result();
            confirm(window);
          } else if (isCurrent(window)) {
            failed(DeliveryFailure.from(result.cause()));
          }
        });
  }

  private void confirm(SendWindow window) {
    long nowNanos = scheduler.nanos();
    for (SendWindow.Sent sent = window.pollAnswered(nowNanos);
        sent != null;
        sent = window.pollAnswered(nowNanos)) {
      List<RejectedRow> rejected = Objects.requireNonNull(sent.answer);
      boolean isProbe = search.isProbe(sent.batch);
      search.confirmed(sent.batch, rejected);
      if (isProbe) {
        isSavingProbe = true;
        settler.settle(sent.batch, rejected);
      } else {
        settle(sent.batch, rejected);
      }
    }
    carryOn();
  }

  private void settle(RowBatch batch, List<RejectedRow> rejected) {
    span.confirmed(batch.range());
    retry.succeeded();
    urgency.confirmed();
    outlet.troubles().cleared(this);
    settler.settle(batch, rejected, span.routes());
  }

  private void timedOut(String what, Duration limit) {
    outlet.destination().suspectConnection();
    failed(Failures.timeout(what, limit));
  }

  private void failed(DeliveryFailure failure) {
    boolean routine = failure.isRoutine();
    DeliveryFailure trouble = failure;
    if (link instanceof Open open) {
      SendWindow window = open.window();
      List<RowBatch> unconfirmed = window.close();
      RowBatch part = RowBatch.confirmedPart(unconfirmed, window.stream.partialAck());
      if (part != null) {
        settle(part, List.of());
      }
      Verdict verdict = search.failed(unconfirmed, failure, window);
      if (verdict != null) {
        schemaGate.rowRejected();
        routine = verdict != Verdict.HOLD;
        trouble = Failures.noRowAccepted(failure);
      }
      if (verdict == Verdict.BLAME) {
        settle(unconfirmed.get(0), List.of(new RejectedRow(0, failure.detail())));
      }
      if (failure.problem() == DeliveryFailure.Problem.ROTATED && !routine) {
        routine = window.hasConfirmed();
        outlet.streamAge().serverEndedAt(scheduler.nanos() - window.openedNanos);
      }
    }
    if (failure.reopen() == DeliveryFailure.Reopen.WITH_NEW_SCHEMA) {
      outlet.schemas().expire(table);
    }
    span.rewind();
    flushDueNanos = OptionalLong.of(scheduler.nanos());
    urgency.failed(failure.problem());
    // A lane that holds a rejected row keeps the newer records, since it needs them as probes.
    interrupted |= !routine && failure.problem().kind() != DeliveryFailure.Kind.BAD_ROW;
    if (routine) {
      release(new Closed());
    } else {
      if (failure.problem() == DeliveryFailure.Problem.UNREACHABLE) {
        outlet.pacer().connectionFailed();
      }
      retry.failed(failure.problem());
      schemaGate.failed(retry.isRefused());
      outlet.troubles().failed(this, retry.withAdvice(trouble));
      release(new Resting());
    }
  }

  private void release(Link next) {
    link = next;
    search.released();
    outlet.budget().release(this);
    outlet.pool().releaseStream(this);
    scheduler.execute(this::carryOn);
  }

  /** Lanes that waited go first, so that a busy table cannot keep the reader. */
  private void carryOn() {
    outlet.pool().admit();
    outlet.turns().wakeReaders();
    siblings.step();
  }

  private boolean isCurrent(SendWindow window) {
    return link instanceof Open open && open.window() == window;
  }
}
