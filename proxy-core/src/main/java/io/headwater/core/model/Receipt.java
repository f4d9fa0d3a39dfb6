package io.headwater.core.model;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;

/**
 * When the gateway took a record. The boot and the monotonic time allow a wrong wall time to be
 * corrected once the clock has been set.
 */
public record Receipt(long wallMicros, UUID bootId, long monotonicMicros, ClockState clock) {
  /** What was known of the wall clock. The names are stored on disk. */
  public enum ClockState {
    SYNCED,
    UNSYNCED,
    UNKNOWN
  }

  public Instant wallTime() {
    return Instant.EPOCH.plus(wallMicros, ChronoUnit.MICROS);
  }
}
