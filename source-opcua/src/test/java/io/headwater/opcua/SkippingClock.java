package io.headwater.opcua;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.model.Receipt;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** The real clock, since the server is real too, with monotonic time that a test can skip. */
final class SkippingClock implements MachineClock {
  private final AtomicLong skipped = new AtomicLong();
  private volatile long skipAtEachRead;

  void skip(Duration span) {
    skipped.addAndGet(span.toNanos());
  }

  /** From now on, each wait to reconnect or retry is over as soon as it has begun. */
  void skipEachWait() {
    skipAtEachRead = Duration.ofMinutes(1).toNanos();
  }

  @Override
  public Receipt now() {
    return MachineClock.system().now();
  }

  @Override
  public long nanos() {
    return System.nanoTime() + skipped.addAndGet(skipAtEachRead);
  }
}
