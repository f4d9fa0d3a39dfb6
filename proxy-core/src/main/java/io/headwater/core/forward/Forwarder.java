package io.headwater.core.forward;

import io.headwater.core.clock.Scheduler;
import io.headwater.core.destination.Destination;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.badrows.BadRowReport;
import io.headwater.core.forward.batch.BatchReader;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.forward.budget.BudgetGate;
import io.headwater.core.forward.budget.BudgetHold;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.pacing.DrainRateLimiter;
import io.headwater.core.forward.pacing.OpenLimiter;
import io.headwater.core.forward.pacing.Pacer;
import io.headwater.core.forward.pacing.SendArbiter;
import io.headwater.core.forward.pacing.StreamLifetime;
import io.headwater.core.forward.pacing.StreamPool;
import io.headwater.core.forward.retry.DeliveryHold;
import io.headwater.core.forward.retry.HoldTracker;
import io.headwater.core.forward.retry.RetryCoordinator;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.forward.schema.SchemaRefresher;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.uplink.UplinkAccount;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.VerticleBase;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The verticle that delivers the queue to one destination, with {@link TableLanes} for each table.
 */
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
  private final HoldTracker holds;
  private final Map<TableName, TableLanes> lanes = new HashMap<>();
  private final Set<TableName> appended = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean stepScheduled = new AtomicBoolean();
  private volatile ForwardObserver observer = ForwardObserver.NONE;
  private volatile @Nullable Scheduler scheduler;
  private @Nullable SchemaRefresher schemaTimer;
  private volatile @Nullable UplinkAccount account;
  private volatile boolean paused;
  private volatile boolean flushesAtOnce;
  private volatile boolean stopping;

  /** The caller closes the destination and the queue, after this verticle has stopped. */
  public Forwarder(
      String name,
      Destination destination,
      ForwardSettings settings,
      RecordQueue queue,
      RowMaker rowMaker) {
    this.rowMaker = rowMaker;
    this.schemas = new SchemaCache(name, destination, settings, queue);
    this.name = name;
    this.destination = destination;
    this.settings = settings;
    this.queue = queue;
    this.holds = new HoldTracker(name);
  }

  /** Call it before the start. */
  public void observe(ForwardObserver observer) {
    this.observer = observer;
  }

  /** Has it keep to the account's budget, whenever that has one. Call it before the start. */
  public void keepWithin(UplinkAccount account) {
    this.account = account;
  }

  @Override
  public Future<?> start() {
    return startOn(Scheduler.of(context, "reader-" + name));
  }

  /** Starts it without Vert.x. Call this and {@link #stop} on the scheduler's thread. */
  public Future<?> startOn(Scheduler scheduler) {
    this.scheduler = scheduler;
    destination.setQueueProgress(table -> queue.progress(name, table));
    DrainRateLimiter throttle = new DrainRateLimiter(settings.draining(), scheduler.nanos());
    OpenLimiter opens = new OpenLimiter(settings, scheduler);
    Pacer pacer =
        new Pacer(
            settings.ackTimeout(),
            destination.traits().isOverUplink(),
            scheduler,
            opens,
            schemas::isAsking);
    LaneContext outlet =
        new LaneContext(
            name,
            destination,
            settings,
            queue,
            scheduler,
            new BatchReader(queue, queue.destinationKey(name), rowMaker, destination, observer),
            new StreamPool(settings.maxStreams(), opens, pacer, scheduler),
            new SendArbiter(settings.windowBytes(), pacer, throttle, scheduler),
            pacer,
            throttle,
            new BudgetGate(account, pacer, holds, scheduler),
            () -> paused,
            () -> flushesAtOnce,
            new RetryCoordinator(scheduler),
            new StreamLifetime(settings.maxStreamAge(), settings.ackTimeout()),
            holds,
            schemas,
            droppedFields,
            observer);
    return scheduler.blocking(() -> load(scheduler)).onSuccess(loaded -> begin(outlet));
  }

  private SchemaCache load(Scheduler scheduler) throws IOException {
    rowMaker.clock().check();
    schemas.load(scheduler);
    return schemas;
  }

  private void begin(LaneContext outlet) {
    Scheduler scheduler = outlet.scheduler();
    watchClock(scheduler);
    watchTables(outlet);
    SchemaRefresher timer = new SchemaRefresher(outlet, () -> stopping);
    schemaTimer = timer;
    schemas.onChange(table -> scheduler.execute(() -> schemaChanged(table, timer)));
    timer.start();
    queue.onAppend(table -> announce(table, outlet));
    for (TableProgress progress : queue.progress(name)) {
      TableName table = progress.table();
      if (table != null) {
        lanes.put(table, new TableLanes(table, outlet, progress.counts().queued() > 0));
        announce(table, outlet);
      }
    }
  }

  private void watchClock(Scheduler scheduler) {
    scheduler.after(
        CLOCK_CHECK_NANOS,
        () ->
            scheduler
                .blocking(Executors.callable(rowMaker.clock()::check))
                .onComplete(
                    checked -> {
                      if (!stopping) {
                        watchClock(scheduler);
                      }
                    }));
  }

  /** Lets go of the tables that the queue has forgotten. One that returns starts afresh. */
  private void watchTables(LaneContext outlet) {
    outlet
        .scheduler()
        .after(
            FORGET_PERIOD_NANOS,
            () -> {
              if (!stopping) {
                forgetGoneTables(outlet);
                watchTables(outlet);
              }
            });
  }

  private void forgetGoneTables(LaneContext outlet) {
    Set<TableName> kept = new HashSet<>();
    queue.progress(name).stream()
        .map(TableProgress::table)
        .filter(Objects::nonNull)
        .forEach(kept::add);
    for (TableLanes lane : List.copyOf(lanes.values())) {
      if (!kept.contains(lane.table())) {
        // A paused lane keeps its last trouble until it is stepped.
        lane.step();
        if (lane.isIdle()) {
          // Its timer may yet ring, when the table has a new lane.
          lane.stop();
          lanes.remove(lane.table());
        }
      }
    }
    kept.addAll(lanes.keySet());
    schemas.keepOnly(kept);
    outlet.reader().keepOnly(kept);
    droppedFields.keySet().retainAll(kept);
  }

  private void schemaChanged(TableName table, SchemaRefresher timer) {
    timer.schemaChanged(table);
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

  /**
   * While paused it collects its acks, closes its streams and sends nothing. Any thread may call
   * it.
   */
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
   * mended something. Any thread may call it.
   */
  public void retryNow() {
    onLoop(
        () -> {
          if (schemaTimer != null) {
            schemaTimer.readAllAgain();
          }
          lanes.values().forEach(table -> table.forEach(Lane::retryNow));
        });
  }

  /** From now on no record waits for its batch to fill. Any thread may call it. */
  public void drain() {
    flushesAtOnce = true;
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
    return BudgetHold.updated(holds.snapshot(), account);
  }

  /** The tables that are searching for a rejected row, or lately have. Any thread may ask. */
  public Map<TableName, BadRowReport> badRows() {
    return holds.badRows().snapshot();
  }

  /** The schemas of the destination's tables. The kept ones are there once this has started. */
  public SchemaCache schemas() {
    return schemas;
  }

  public RowMaker rowMaker() {
    return rowMaker;
  }

  /**
   * How many fields routes have dropped from a table's rows since the start. Any thread may ask.
   */
  public long droppedFields(TableName table) {
    return droppedFields.getOrDefault(table, 0L);
  }

  /** Runs on the writer's thread, and hops to the event loop once for a whole commit. */
  private void announce(TableName table, LaneContext outlet) {
    if (stopping) {
      return;
    }
    appended.add(table);
    if (!stepScheduled.getAndSet(true)) {
      outlet.scheduler().execute(() -> stepAppended(outlet));
    }
  }

  private void stepAppended(LaneContext outlet) {
    stepScheduled.set(false);
    for (Iterator<TableName> tables = appended.iterator(); tables.hasNext() && !stopping; ) {
      TableName table = tables.next();
      tables.remove();
      lanes.computeIfAbsent(table, unused -> new TableLanes(table, outlet, false)).step();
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
