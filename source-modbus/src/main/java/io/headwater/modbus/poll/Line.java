package io.headwater.modbus.poll;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.model.FatalErrors;
import io.headwater.modbus.link.Endpoint;
import io.headwater.modbus.link.Link;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * A connection or a serial port, with the thread on which its sources poll in the order that they
 * fall due. Each source has at most one poll waiting. Thread-safe.
 */
public final class Line {
  private static final int IDLE_THREAD_SECONDS = 60;

  private final Link link;
  private final MachineClock clock;
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(1, new DefaultThreadFactory("modbus", true));
  private final Map<Poller, Future<?>> nextPolls = new HashMap<>();
  private long usedNanos;

  /** When the last poll of a silent unit ended. Only the line's thread uses it. */
  private long silenceEndNanos;

  Line(Endpoint endpoint, MachineClock clock) {
    this.link = new Link(endpoint, clock);
    this.clock = clock;
    this.silenceEndNanos = clock.nanos();
    thread.setRemoveOnCancelPolicy(true);
    thread.setKeepAliveTime(IDLE_THREAD_SECONDS, TimeUnit.SECONDS);
    thread.allowCoreThreadTimeOut(true);
  }

  public Link link() {
    return link;
  }

  public synchronized void start(Poller poller) {
    schedule(poller, clock.nanos());
  }

  /** Does not wait for a request under way. The last source to stop frees the link after that. */
  public synchronized void stop(Poller poller) {
    poller.stop();
    Future<?> next = nextPolls.remove(poller);
    if (next != null) {
      next.cancel(/* mayInterruptIfRunning= */ false);
    }
    markUsed();
    if (nextPolls.isEmpty()) {
      thread.execute(link::close);
    }
  }

  synchronized void markUsed() {
    usedNanos = clock.nanos();
  }

  synchronized boolean isUnusedFor(long nanos) {
    return nextPolls.isEmpty() && clock.nanos() - usedNanos > nanos;
  }

  private synchronized boolean isShared() {
    return nextPolls.size() > 1;
  }

  private synchronized void schedule(Poller poller, long dueNanos) {
    if (!poller.isStopped()) {
      long delayNanos = dueNanos - clock.nanos();
      nextPolls.put(
          poller, thread.schedule(() -> run(poller, dueNanos), delayNanos, TimeUnit.NANOSECONDS));
    }
  }

  private void run(Poller poller, long dueNanos) {
    if (poller.hasFailed() && dueNanos - silenceEndNanos < 0) {
      // Those that fell due during one timeout go before the next, or they would miss a period.
      schedule(poller, silenceEndNanos);
      return;
    }
    try {
      long nextNanos = poller.runOnce(clock.nanos(), isShared());
      if (poller.wasSilent()) {
        silenceEndNanos = clock.nanos();
      }
      schedule(poller, nextNanos);
    } catch (RuntimeException | Error e) {
      // The executor would keep this to itself, and the source would never poll again.
      FatalErrors.report(e);
    }
  }
}
