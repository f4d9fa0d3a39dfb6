package io.headwater.core.ingest;

import io.headwater.core.model.Receipt;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;

/** Stamps records with the wall time, the boot and the monotonic time. */
final class ReceiptClock {
  private static final Path BOOT_ID = Path.of("/proc/sys/kernel/random/boot_id");

  /** This program did not exist before, so a clock that shows less has not been set. */
  private static final Instant EARLIEST = Instant.parse("2026-01-01T00:00:00Z");

  private final UUID bootId = bootId();

  Receipt now() {
    Instant now = Instant.now();
    return new Receipt(
        now.getEpochSecond() * 1_000_000 + now.getNano() / 1000,
        bootId,
        System.nanoTime() / 1000,
        now.isBefore(EARLIEST) ? Receipt.ClockState.UNSYNCED : Receipt.ClockState.UNKNOWN);
  }

  private static UUID bootId() {
    try {
      return UUID.fromString(Files.readString(BOOT_ID).strip());
    } catch (IOException notLinux) {
      // Monotonic times can then be compared only within this process.
      return UUID.randomUUID();
    }
  }
}
