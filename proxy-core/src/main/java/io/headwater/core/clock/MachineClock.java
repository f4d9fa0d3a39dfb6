package io.headwater.core.clock;

import io.headwater.core.model.Receipt;

/** A machine's monotonic and wall clocks, and whether the wall clock is set. Thread-safe. */
public interface MachineClock {
  /** Reads the clocks, and touches no file. */
  Receipt now();

  /** The monotonic time, for periods and deadlines. Only differences are meaningful. */
  default long nanos() {
    return System.nanoTime();
  }

  /** Asks the system whether the wall clock is set. May block briefly. */
  default void poll() {}

  /** This machine's clock. The first call blocks briefly. */
  static MachineClock system() {
    return SystemClock.shared();
  }
}
