package io.headwater.core.model;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;

/**
 * When the gateway took a record. The boot and the monotonic time allow a wrong wall time to be
 * corrected once the clock has been set.
 */
public record Receipt(long wallMicros, UUID bootId, long monotonicMicros, ClockState clock) {
  /** The state of the wall clock at the receipt. The names are stored on disk. */
  public enum ClockState {
    SYNCED,
    UNSYNCED,
    UNKNOWN
  }

  public Instant wallTime() {
    return Instant.EPOCH.plus(wallMicros, ChronoUnit.MICROS);
  }
}
