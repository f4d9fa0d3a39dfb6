package io.headwater.storage;

import io.headwater.core.model.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A file that is deleted when another program fills the disk. Moving a cursor, deleting a file and
 * reopening the store are all writes, so without it a full disk could never be drained.
 */
final class Ballast {
  private static final Logger LOG = LoggerFactory.getLogger(Ballast.class);
  private static final int STEP_BYTES = 256 * Sizes.KB;

  /** Opening the store writes each table's options out, more than once. */
  private static final int TABLES_A_STEP = 10;

  private final Path file;
  private final Space space;
  private long bytes;

  Ballast(Path root, Space space) {
    this.file = root.resolve("ballast");
    this.space = space;
    this.bytes = file.toFile().length();
  }

  /** What it takes to open a store with this many tables. */
  static long bytesFor(int tables) {
    return STEP_BYTES * (1L + tables / TABLES_A_STEP);
  }

  /** Lets go of the space or takes it back, as the disk's last reading says. */
  void adjust(int tables) {
    long wanted = bytesFor(tables);
    try {
      if (bytes > 0 && space.diskFreeBytes() < wanted / 2) {
        LOG.warn("The disk is full; the queue has freed its reserve so that it can drain");
        Files.deleteIfExists(file);
        bytes = 0;
        space.measure();
      } else if (bytes < wanted && space.diskFreeBytes() > space.reserveBytes() + 2 * wanted) {
        // Random, so that a file system that compresses gives it real blocks.
        byte[] noise = new byte[STEP_BYTES];
        for (; bytes < wanted; bytes += STEP_BYTES) {
          ThreadLocalRandom.current().nextBytes(noise);
          Files.write(file, noise, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        space.measure();
      }
    } catch (IOException e) {
      // The writer reports a failing disk; this is tried again in the next round.
      bytes = file.toFile().length();
    }
  }
}
