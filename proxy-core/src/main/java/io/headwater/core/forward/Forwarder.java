package io.headwater.core.forward;

import io.headwater.core.destination.Destination;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Progress;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.shape.Shaper;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The verticle that delivers the queue to one destination, with a {@link Lane} for each table. */
public final class Forwarder extends VerticleBase {
  /** How long a stop waits for acks in flight; any that come later cost duplicates. */
  private static final long STOP_NANOS = TimeUnit.SECONDS.toNanos(2);

  private static final long STOP_POLL_MILLIS = 20;

  private final String name;
  private final Destination destination;
  private final ForwardSettings settings;
  private final RecordQueue queue;
  private final Shaper shaper;
  private final Troubles troubles;
  private final Map<TableName, Lane> lanes = new HashMap<>();
  private final Set<TableName> appended = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean stepScheduled = new AtomicBoolean();
  private volatile boolean stopping;

  /** The caller closes the destination and the queue, after this verticle has stopped. */
  public Forwarder(
      String name,
      Destination destination,
      ForwardSettings settings,
      RecordQueue queue,
      Shaper shaper) {
    this.shaper = shaper;
    this.name = name;
    this.destination = destination;
    this.settings = settings;
    this.queue = queue;
    this.troubles = new Troubles(name);
  }

  @Override
  public Future<?> start() {
    Outlet outlet =
        new Outlet(
            name,
            destination,
            settings,
            queue,
            context,
            vertx.createSharedWorkerExecutor("reader-" + name, 1),
            new BatchReader(queue, shaper, destination.maxBatchBytes()),
            new StreamPool(settings.maxStreams(), settings.windowBytes()),
            new StreamAge(settings.maxStreamAge()),
            troubles);
    queue.onAppend(table -> announce(table, outlet));
    for (Progress progress : queue.progress(name)) {
      TableName table = progress.table();
      if (table != null) {
        announce(table, outlet);
      }
    }
    return Future.succeededFuture();
  }

  @Override
  public Future<?> stop() {
    stopping = true;
    lanes.values().forEach(Lane::stop);
    return atRest(System.nanoTime() + STOP_NANOS);
  }

  /** The tables whose records are being held, and why. Any thread may ask. */
  public Map<TableName, Trouble> troubles() {
    return troubles.snapshot();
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
      lanes.computeIfAbsent(table, unused -> new Lane(table, outlet)).step();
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
