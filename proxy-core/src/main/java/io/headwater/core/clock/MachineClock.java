package io.headwater.core.clock;

import io.headwater.core.model.Receipt;

/** A machine's monotonic clock, its wall clock, and whether that has been set. Thread-safe. */
public interface MachineClock {
  /** Reads the clocks, and touches no file. */
  Receipt now();

  /** The time by which periods and deadlines go. Compare two readings only by their difference. */
  default long nanos() {
    return System.nanoTime();
  }

  /** Learns what the system now says of its clock. May block briefly. */
  default void poll() {}

  /** This machine's clock. The first call blocks briefly. */
  static MachineClock system() {
    return SystemClock.shared();
  }
}
