package io.headwater.core.forward;

import io.headwater.core.destination.Destination;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Progress;
import io.headwater.core.queue.RecordQueue;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The verticle that delivers the queue to one destination, with a {@link Lane} for each table. */
public final class Forwarder extends VerticleBase {
  /** How long a stop waits for acks in flight; any that come later cost duplicates. */
  private static final long STOP_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long STOP_POLL_MILLIS = 20;
  private static final long CLOCK_CHECK_MILLIS = 1000;

  private final String name;
  private final Destination destination;
  private final ForwardSettings settings;
  private final RecordQueue queue;
  private final RowMaker rowMaker;
  private final SchemaCache schemas;
  private final Map<TableName, Long> droppedFields = new ConcurrentHashMap<>();
  private final Troubles troubles;
  private final Map<TableName, Lane> lanes = new HashMap<>();
  private final Set<TableName> appended = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean stepScheduled = new AtomicBoolean();
  private volatile ForwardObserver observer = ForwardObserver.NONE;
  private volatile boolean paused;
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
    this.troubles = new Troubles(name);
  }

  /** Call it before the start. */
  public void observe(ForwardObserver observer) {
    this.observer = observer;
  }

  @Override
  public Future<?> start() {
    Throttle throttle = new Throttle(settings.draining(), System.nanoTime());
    Outlet outlet =
        new Outlet(
            name,
            destination,
            settings,
            queue,
            context,
            vertx.createSharedWorkerExecutor("reader-" + name, 1),
            new BatchReader(queue, queue.destinationKey(name), rowMaker, destination, observer),
            new StreamPool(
                settings.maxStreams(),
                new WindowSize(settings.windowBytes(), settings.ackTimeout()),
                throttle,
                vertx),
            throttle,
            () -> paused,
            new StreamAge(settings.maxStreamAge()),
            troubles,
            schemas,
            droppedFields,
            observer);
    return outlet.worker().executeBlocking(this::load).onSuccess(loaded -> begin(outlet));
  }

  private SchemaCache load() throws IOException {
    rowMaker.clock().check();
    schemas.load();
    return schemas;
  }

  private void begin(Outlet outlet) {
    watchClock(outlet);
    watchSchemas();
    schemas.onChange(table -> announce(table, outlet));
    queue.onAppend(table -> announce(table, outlet));
    for (Progress progress : queue.progress(name)) {
      TableName table = progress.table();
      if (table != null) {
        lanes.put(table, Lane.of(table, outlet, progress.counts().queued() > 0));
        announce(table, outlet);
      }
    }
  }

  private void watchClock(Outlet outlet) {
    vertx.setTimer(
        CLOCK_CHECK_MILLIS,
        timer ->
            outlet
                .worker()
                .executeBlocking(Executors.callable(rowMaker.clock()::check))
                .onComplete(
                    checked -> {
                      if (!stopping) {
                        watchClock(outlet);
                      }
                    }));
  }

  /** One table at a time. A failure leaves the kept schema, and is the lanes' to report. */
  private void watchSchemas() {
    vertx.setTimer(
        settings.schemaRefresh().toMillis(), timer -> refreshEach(schemas.watched().iterator()));
  }

  private void refreshEach(Iterator<TableName> tables) {
    if (stopping) {
      return;
    }
    if (tables.hasNext()) {
      Future.fromCompletionStage(schemas.refresh(tables.next()))
          .onComplete(done -> context.runOnContext(later -> refreshEach(tables)));
    } else {
      watchSchemas();
    }
  }

  @Override
  public Future<?> stop() {
    stopping = true;
    lanes.values().forEach(Lane::stop);
    return atRest(System.nanoTime() + STOP_NANOS);
  }

  /**
   * While paused it collects its acks, closes its streams and sends nothing. Any thread may call
   * it.
   */
  public void setPaused(boolean paused) {
    this.paused = paused;
    if (context != null) {
      context.runOnContext(later -> lanes.values().forEach(Lane::stepBoth));
    }
  }

  public boolean isPaused() {
    return paused;
  }

  /** The tables whose records are being held, and why. Any thread may ask. */
  public Map<TableName, Trouble> troubles() {
    return troubles.snapshot();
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
  private void announce(TableName table, Outlet outlet) {
    if (stopping) {
      return;
    }
    appended.add(table);
    if (!stepScheduled.getAndSet(true)) {
      context.runOnContext(later -> stepAppended(outlet));
    }
  }

  private void stepAppended(Outlet outlet) {
    stepScheduled.set(false);
    for (Iterator<TableName> tables = appended.iterator(); tables.hasNext() && !stopping; ) {
      TableName table = tables.next();
      tables.remove();
      lanes.computeIfAbsent(table, unused -> Lane.of(table, outlet, false)).stepBoth();
    }
  }

  private Future<?> atRest(long deadlineNanos) {
    if (lanes.values().stream().allMatch(Lane::isAtRest)
        || System.nanoTime() - deadlineNanos >= 0) {
      return Future.succeededFuture();
    }
    return vertx.timer(STOP_POLL_MILLIS).compose(later -> atRest(deadlineNanos));
  }
}
