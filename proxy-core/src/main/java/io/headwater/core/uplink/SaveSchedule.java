package io.headwater.core.uplink;

import io.headwater.core.text.Sizes;
import java.util.concurrent.TimeUnit;

/**
 * Decides when an account is saved. The steps between saves grow with the life of the process, so a
 * crash loses a small share of that life however short it was, and a process that has run long
 * seldom writes.
 */
final class SaveSchedule {
  private static final int LOSABLE_FRACTION = 20;
  private static final long LEAST_BYTES = Sizes.KB;
  private static final long MOST_BYTES = 4L * Sizes.MB;
  private static final long BYTES_WAIT_MICROS = TimeUnit.MINUTES.toMicros(10);
  private static final long LEAST_TIME_MICROS = TimeUnit.SECONDS.toMicros(10);
  private static final long MOST_TIME_MICROS = TimeUnit.HOURS.toMicros(1);

  private long savedBytes;
  private long unsavedBytes;
  private long savedMicros;
  private long unsavedMicros;

  /** Whether a save is needed. The queue's writer sets this, with no lock, if a save fails. */
  private volatile boolean isRequested;

  void add(long bytes, long micros) {
    unsavedBytes += bytes;
    unsavedMicros += micros;
  }

  void requestSave() {
    isRequested = true;
  }

  /** Whether to save. {@code keepsTime} says that elapsed time must outlast a power cut too. */
  boolean isDue(boolean keepsTime) {
    long step = Math.min(MOST_BYTES, savedBytes / LOSABLE_FRACTION);
    boolean bytesAreDue = unsavedBytes >= step || unsavedMicros >= BYTES_WAIT_MICROS;
    long timeStep = Math.max(LEAST_TIME_MICROS, Math.min(MOST_TIME_MICROS, savedMicros / 2));
    return isRequested
        || (unsavedBytes >= LEAST_BYTES && bytesAreDue)
        || (keepsTime && unsavedMicros >= timeStep);
  }

  void saved() {
    savedBytes += unsavedBytes;
    savedMicros += unsavedMicros;
    unsavedBytes = 0;
    unsavedMicros = 0;
    isRequested = false;
  }
}
