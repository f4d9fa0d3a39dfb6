package io.headwater.local;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.model.Receipt;
import java.time.Duration;
import java.util.UUID;

/** A machine whose time passes, steps and starts again when a test says so. */
final class SettableClock implements MachineClock {
  private long wallMicros = 1_800_000_000_000_000L;
  private long monotonicMicros = 50_000_000;
  private UUID boot = UUID.randomUUID();

  @Override
  public synchronized Receipt now() {
    return new Receipt(wallMicros, boot, monotonicMicros, Receipt.ClockState.SYNCED);
  }

  synchronized void pass(Duration time) {
    step(time);
    monotonicMicros += time.toMillis() * 1000;
  }

  synchronized void step(Duration time) {
    wallMicros += time.toMillis() * 1000;
  }

  synchronized void reboot() {
    boot = UUID.randomUUID();
    monotonicMicros = 5_000_000;
  }
}
