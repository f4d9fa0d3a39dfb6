package io.headwater.core.forward;

import io.headwater.core.clock.EventLoopScheduler;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.Destination;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.badrows.BadRowReporters;
import io.headwater.core.forward.badrows.BadRowReporters.BadRowReport;
import io.headwater.core.forward.batch.BatchReader;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.forward.batch.KnownSchema;
import io.headwater.core.forward.context.ForwardContext;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.pacing.BudgetGate;
import io.headwater.core.forward.pacing.Pacer;
import io.headwater.core.forward.pacing.SendArbiter;
import io.headwater.core.forward.pacing.StreamPool;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.forward.schema.SchemaLookup;
import io.headwater.core.forward.schema.SchemaRefresher;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.uplink.UplinkAccount;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The verticle that delivers the queue to one destination, with lanes for each table. */
public final class Forwarder extends VerticleBase {
  /** How long a stop waits for acks in flight; any that come later cost duplicates. */
  private static final long STOP_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long STOP_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long CLOCK_CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final long FORGET_PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final String name;
  private final Destination destination;
  private final ForwardSettings settings;
  private final RecordQueue queue;
  private final RowMaker rowMaker;
  private final SchemaCache schemas;
  private final Map<TableName, Long> droppedFields = new ConcurrentHashMap<>();
  private final UplinkAccount account;
  private final ForwardObserver observer;
  private final HoldTracker holds;
  private final BadRowReporters badRows;
  private final Map<TableName, TableLanes> lanes = new HashMap<>();
  private final Set<TableName> appended = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean stepScheduled = new AtomicBoolean();

  private volatile @Nullable Scheduler scheduler;
  private @Nullable SchemaRefresher schemaRefresher;
  private @Nullable SchemaLookup schemaLookup;
  private volatile boolean paused;
  private volatile boolean draining;
  private volatile boolean stopping;

  /** The caller closes the destination and the queue, after this verticle has stopped. */
  public Forwarder(
      String name,
      Destination destination,
      ForwardSettings settings,
      RecordQueue queue,
      RowMaker rowMaker,
      UplinkAccount account,
      ForwardObserver observer) {
    this.rowMaker = rowMaker;
    this.schemas = new SchemaCache(name, destination, settings, queue);
    this.name = name;
    this.destination = destination;
    this.settings = settings;
    this.queue = queue;
    this.account = account;
    this.observer = observer;
    this.holds = new HoldTracker(name, account);
    this.badRows = new BadRowReporters(schemas);
  }

  @Override
  public Future<?> start() {
    return startOn(new EventLoopScheduler(context, "reader-" + name));
  }

  /** Starts the forwarder without Vert.x. Call this and {@link #stop} on the scheduler. */
  public Future<?> startOn(Scheduler scheduler) {
    this.scheduler = scheduler;
    ForwardContext forward = new ForwardContext(name, destination, settings, queue, scheduler);
    Pacer pacer = new Pacer(forward, schemas::isAsking);
    LaneContext shared =
        new LaneContext(
            forward,
            new BatchReader(forward, rowMaker, observer),
            new StreamPool(forward, pacer),
            new SendArbiter(forward, pacer),
            pacer,
            new BudgetGate(forward, account, pacer),
            schemas,
            new RetryCoordinator(scheduler),
            holds,
            badRows,
            () -> paused,
            () -> draining,
            droppedFields,
            observer);
    return scheduler
        .blocking(
            () -> {
              rowMaker.clock().check();
              schemas.load(scheduler);
              return shared;
            })
        .onSuccess(this::begin);
  }

  private void begin(LaneContext shared) {
    Scheduler scheduler = shared.context().scheduler();
    Callable<?> checkClock = Executors.callable(rowMaker.clock()::check);
    repeat(scheduler, CLOCK_CHECK_NANOS, () -> scheduler.blocking(checkClock));
    repeat(scheduler, FORGET_PERIOD_NANOS, () -> forgetGoneTables(shared));
    SchemaRefresher refresher =
        new SchemaRefresher(
            shared.context(), schemas, shared.budget()::allowsBackgroundReads, () -> stopping);
    schemaRefresher = refresher;
    schemaLookup =
        new SchemaLookup(
            schemas,
            scheduler,
            () -> !paused && !stopping && shared.budget().allowsBackgroundReads());
    schemas.onChange(table -> scheduler.execute(() -> schemaChanged(table, refresher)));
    refresher.start();
    queue.onAppend(table -> announce(table, shared));
    for (TableProgress progress : queue.progress(name)) {
      TableName table = progress.table();
      if (table != null) {
        lanes.put(table, new TableLanes(table, shared, progress.counts().queued() > 0));
        announce(table, shared);
      }
    }
  }

  /** Repeats a task until the forwarder stops, with a period's pause after each run. */
  private void repeat(Scheduler scheduler, long periodNanos, Supplier<Future<?>> task) {
    scheduler.after(
        periodNanos,
        () -> {
          if (!stopping) {
            task.get().onComplete(done -> repeat(scheduler, periodNanos, task));
          }
        });
  }

  /** Forgets the tables that the queue has forgotten. A table that returns starts afresh. */
  private Future<?> forgetGoneTables(LaneContext shared) {
    Set<TableName> kept = new HashSet<>();
    queue.progress(name).stream()
        .map(TableProgress::table)
        .filter(Objects::nonNull)
        .forEach(kept::add);
    lanes.values().removeIf(each -> !kept.contains(each.table()) && each.stopIfIdle());
    kept.addAll(lanes.keySet());
    schemas.keepOnly(kept);
    shared.reader().keepOnly(kept);
    droppedFields.keySet().retainAll(kept);
    return Future.succeededFuture();
  }

  private void schemaChanged(TableName table, SchemaRefresher refresher) {
    refresher.schemaChanged(table);
    TableLanes changed = lanes.get(table);
    if (changed != null) {
      changed.forEach(Lane::schemaChanged);
    }
  }

  @Override
  public Future<?> stop() {
    stopping = true;
    lanes.values().forEach(TableLanes::stop);
    Scheduler running = Objects.requireNonNull(scheduler);
    Promise<Void> stopped = Promise.promise();
    awaitRest(running, running.nanos() + STOP_NANOS, stopped);
    return stopped.future();
  }

  /** A paused forwarder only collects its acks and closes its streams. Thread-safe. */
  public void setPaused(boolean paused) {
    this.paused = paused;
    if (paused) {
      onLoop(() -> lanes.values().forEach(TableLanes::step));
    } else {
      retryNow();
    }
  }

  /**
   * Ends every wait for a retry or a flush, and reads schemas again, since an operator may have
   * mended something. Thread-safe.
   */
  public void retryNow() {
    onLoop(
        () -> {
          if (schemaRefresher != null) {
            schemaRefresher.readAllAgain();
          }
          lanes.values().forEach(table -> table.forEach(Lane::retryNow));
        });
  }

  /** Stops records from waiting for their batch to fill, from now on. Thread-safe. */
  public void drain() {
    draining = true;
    retryNow();
  }

  private void onLoop(Runnable task) {
    Scheduler running = scheduler;
    if (running != null) {
      running.execute(task);
    }
  }

  public boolean isPaused() {
    return paused;
  }

  /** The tables whose records are being held, and why. Any thread may ask. */
  public Map<TableName, DeliveryHold> holds() {
    return holds.snapshot();
  }

  /**
   * The tables that have had no answer for a third of the ack timeout, and for how long. Batches
   * are sized to be answered well within that. Any thread may ask.
   */
  public Map<TableName, Duration> stalls() {
    Scheduler running = scheduler;
    return running == null
        ? Map.of()
        : holds.stalls(running.nanos(), settings.ackTimeout().dividedBy(3));
  }

  /** The tables that are searching for a rejected row, or lately have. Any thread may ask. */
  public Map<TableName, BadRowReport> badRows() {
    return badRows.snapshot();
  }

  /** The schemas of the destination's tables. Stored schemas are loaded at the start. */
  public SchemaCache schemas() {
    return schemas;
  }

  /** A table's schema for a sender, within a few seconds. Any thread may ask. */
  public CompletableFuture<KnownSchema> lookUpSchema(TableName table) {
    if (scheduler == null || stopping) {
      return CompletableFuture.completedFuture(schemas.known(table));
    }
    CompletableFuture<KnownSchema> answer = new CompletableFuture<>();
    onLoop(
        () -> {
          if (schemaLookup == null) {
            answer.complete(schemas.known(table));
          } else {
            schemaLookup.lookUp(table, answer::complete);
          }
        });
    return answer;
  }

  public RowMaker rowMaker() {
    return rowMaker;
  }

  /** How many fields routes have dropped from a table since the start. Any thread may ask. */
  public long droppedFields(TableName table) {
    return droppedFields.getOrDefault(table, 0L);
  }

  /** Notes new records, on the writer's thread. Hops to the event loop once for each commit. */
  private void announce(TableName table, LaneContext shared) {
    if (stopping) {
      return;
    }
    appended.add(table);
    if (!stepScheduled.getAndSet(true)) {
      shared.context().scheduler().execute(() -> stepAppended(shared));
    }
  }

  private void stepAppended(LaneContext shared) {
    stepScheduled.set(false);
    for (Iterator<TableName> tables = appended.iterator(); tables.hasNext() && !stopping; ) {
      TableName table = tables.next();
      tables.remove();
      lanes.computeIfAbsent(table, unused -> new TableLanes(table, shared, false)).step();
    }
  }

  private void awaitRest(Scheduler scheduler, long deadlineNanos, Promise<Void> stopped) {
    if (lanes.values().stream().allMatch(TableLanes::isAtRest)
        || scheduler.nanos() - deadlineNanos >= 0) {
      stopped.complete();
    } else {
      scheduler.after(STOP_POLL_NANOS, () -> awaitRest(scheduler, deadlineNanos, stopped));
    }
  }
}
