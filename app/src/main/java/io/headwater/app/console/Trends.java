package io.headwater.app.console;

import static java.util.concurrent.CompletableFuture.delayedExecutor;

import io.headwater.core.status.GatewayStatus;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Samples the gateway's status, for the console's charts and its forecast. Thread-safe. */
final class Trends implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Trends.class);

  private final Supplier<GatewayStatus> status;
  private final Executor afterAPeriod;
  private final RateHistory history = new RateHistory();
  private final Forecast forecast = new Forecast();
  private final long startNanos = System.nanoTime();
  private boolean closed;

  /**
   * The status must come from memory alone. It is read on the JDK's own timer thread, since a
   * sample is too little work to need a thread.
   */
  Trends(Supplier<GatewayStatus> status) {
    this(status, delayedExecutor(RateHistory.PERIOD_SECONDS, TimeUnit.SECONDS, Runnable::run));
  }

  Trends(Supplier<GatewayStatus> status, Executor afterAPeriod) {
    this.status = status;
    this.afterAPeriod = afterAPeriod;
  }

  /** Waits for a sample that is under way, and takes no more. */
  @Override
  public synchronized void close() {
    closed = true;
  }

  /** The present status, and what it and the samples say about the disk and the backlogs. */
  record Overview(GatewayStatus status, Forecast.Outlook forecast) {}

  Overview overview() {
    GatewayStatus present = status.get();
    return new Overview(
        present, forecast.outlook(CounterSnapshot.of(present, now()), present.queue().forecast()));
  }

  /** The rates over the last seconds, or over all that are kept. */
  RateHistory.Chart history(@Nullable Long seconds) {
    return history.chart(now(), seconds == null ? RateHistory.KEPT_SECONDS : seconds);
  }

  /** Takes a sample at once, and another after each period until it is closed. */
  synchronized void sample() {
    if (closed) {
      return;
    }
    try {
      CounterSnapshot sample = CounterSnapshot.of(status.get(), now());
      history.add(sample);
      forecast.add(sample);
    } catch (RuntimeException e) {
      LOG.debug("A sample for the console was skipped", e);
    }
    afterAPeriod.execute(this::sample);
  }

  private double now() {
    return (System.nanoTime() - startNanos) / 1e9;
  }
}
