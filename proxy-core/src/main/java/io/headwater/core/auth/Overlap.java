package io.headwater.core.auth;

import io.headwater.core.model.Receipt;
import java.time.Duration;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The time for which a replaced credential stays good. It runs down by the monotonic clock, so no
 * step of the wall clock changes it. The wall clock is read once a boot, and only when it is known
 * to be set, to learn for how long the machine was off.
 *
 * @param boot the boot in which {@code leftMicros} was counted
 * @param countedAtMicros the monotonic time at which it was counted
 * @param end null until a wall clock that is set has been seen
 */
public record Overlap(long leftMicros, UUID boot, long countedAtMicros, @Nullable WallTime end) {
  /** The most running time that a power cut adds to an overlap where no clock is ever set. */
  private static final long SAVE_PERIOD_MICROS = TimeUnit.HOURS.toMicros(1);

  /** A time by the wall clock of one boot. */
  public record WallTime(long micros, UUID boot) {}

  public Overlap {
    Objects.requireNonNull(boot);
  }

  public static Overlap of(Duration length, Receipt now) {
    long micros = TimeUnit.MICROSECONDS.convert(length);
    return new Overlap(micros, now.bootId(), now.monotonicMicros(), null).at(now);
  }

  /** What is left by now. */
  public Overlap at(Receipt now) {
    // Another boot's uptime is not counted: the list may be a copy from another machine.
    long passed = boot.equals(now.bootId()) ? now.monotonicMicros() - countedAtMicros : 0;
    long left = leftMicros - Math.max(0, passed);
    WallTime byWall = end;
    boolean isNewClock = byWall == null || !now.bootId().equals(byWall.boot());
    if (isNewClock && now.clock() == Receipt.ClockState.SYNCED) {
      left = byWall == null ? left : Math.min(left, byWall.micros() - now.wallMicros());
      byWall = new WallTime(now.wallMicros() + left, now.bootId());
    }
    return new Overlap(Math.max(0, left), now.bootId(), now.monotonicMicros(), byWall);
  }

  public Duration left() {
    return Duration.ofMillis(leftMicros / 1000);
  }

  public boolean isOver() {
    return leftMicros <= 0;
  }

  /** Whether a restart from the stored overlap would lose something that this one knows. */
  boolean isAheadOf(Overlap stored) {
    return isOver()
        || !boot.equals(stored.boot)
        || !Objects.equals(end, stored.end)
        || stored.leftMicros - leftMicros >= SAVE_PERIOD_MICROS;
  }
}
