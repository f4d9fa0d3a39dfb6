package io.headwater.core.fit;

import io.headwater.core.model.Receipt;

/** A machine's wall clock, its monotonic clock, and what it knows of the first. Thread-safe. */
public interface MachineClock {
  /** Reads the clocks, and touches no file. */
  Receipt now();

  /** Learns what the system now says of its clock. May block briefly. */
  default void poll() {}

  /** This machine's. The first call blocks briefly. */
  static MachineClock system() {
    return SystemClock.shared();
  }
}
