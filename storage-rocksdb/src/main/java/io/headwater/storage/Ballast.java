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
 * A file that is deleted when a write has failed on a full disk, and no sooner, or the program that
 * filled the disk would take its place. Moving a cursor, deleting a file and reopening the store
 * are all writes, so without it a full disk could never be drained.
 */
final class Ballast {
  private static final Logger LOG = LoggerFactory.getLogger(Ballast.class);
  private static final int STEP_BYTES = 256 * Sizes.KB;

  /** Opening the store writes each table's options out, more than once. */
  private static final int TABLES_A_STEP = 10;

  private final Path file;
  private final Space space;

  Ballast(Path root, Space space) {
    this.file = root.resolve("ballast");
    this.space = space;
  }

  /** Takes its space, if the disk's last reading leaves room to spare. */
  synchronized void grow(int tables) {
    long wanted = STEP_BYTES * (1L + tables / TABLES_A_STEP);
    if (space.diskFreeBytes() < 3 * wanted || file.toFile().length() >= wanted) {
      return;
    }
    try {
      while (file.toFile().length() < wanted) {
        addStep(STEP_BYTES);
      }
      space.measure();
    } catch (IOException e) {
      LOG.debug("The reserve is tried again in the next round", e);
    }
  }

  /**
   * Makes room to open the store, if the disk is full.
   *
   * @throws IOException if there is none even so
   */
  synchronized void makeRoom() throws IOException {
    space.measureDisk();
    if (space.diskFreeBytes() >= Math.max(STEP_BYTES, file.toFile().length())) {
      return;
    }
    if (Files.deleteIfExists(file)) {
      LOG.warn("The disk is full; the queue has freed its reserve so that it can drain");
    }
    try {
      // Only a write can tell: root may use blocks that are not counted as free.
      addStep(STEP_BYTES / 2);
    } finally {
      Files.deleteIfExists(file);
    }
  }

  private void addStep(int bytes) throws IOException {
    // Random, so that a file system that compresses gives it real blocks.
    byte[] noise = new byte[bytes];
    ThreadLocalRandom.current().nextBytes(noise);
    Files.write(file, noise, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }
}
