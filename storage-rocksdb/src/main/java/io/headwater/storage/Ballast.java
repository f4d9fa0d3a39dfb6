package io.headwater.storage;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Files that hold blocks and inodes for a full disk. They are deleted only when that lets the store
 * free more, or the program that filled the disk would just take their place.
 */
final class Ballast {
  private static final Logger LOG = LoggerFactory.getLogger(Ballast.class);
  private static final int STEP_BYTES = 256 * Sizes.KB;

  /** A longer backlog has a longer manifest, and larger files to rewrite. */
  private static final int STORE_BYTES_A_STEP = 8 * Sizes.MB;

  private static final int MOST_STEPS = 16;
  private static final int EMPTY_FILES = Space.INODES_TO_OPEN - 1;

  private final Path file;
  private final Space space;

  Ballast(Path root, Space space) {
    this.file = root.resolve("ballast");
    this.space = space;
  }

  /** Appends to a file until it has a size. */
  static void extend(Path file, long bytes) throws IOException {
    for (long left = bytes - file.toFile().length(); left > 0; left -= STEP_BYTES) {
      // Random, so that a file system that compresses gives it real blocks.
      byte[] noise = new byte[(int) Math.min(left, STEP_BYTES)];
      ThreadLocalRandom.current().nextBytes(noise);
      Files.write(file, noise, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
  }

  long bytes() {
    return file.toFile().length();
  }

  /** Takes the size that suits the store, as far as the disk's last reading has room. */
  synchronized void fit() {
    long wanted = STEP_BYTES * Math.min(MOST_STEPS, 1 + space.usedBytes() / STORE_BYTES_A_STEP);
    long bytes = bytes();
    boolean isTooLarge = bytes > (wanted == STEP_BYTES ? wanted : wanted + STEP_BYTES);
    boolean isTooSmall = bytes < wanted || Files.notExists(emptyFile(EMPTY_FILES));
    try {
      if (isTooLarge) {
        try (RandomAccessFile shrunk = new RandomAccessFile(file.toFile(), "rw")) {
          shrunk.setLength(wanted);
        }
      } else if (isTooSmall && space.hasFree(wanted - bytes, 1)) {
        extend(file, wanted);
        for (int number = 1; number <= EMPTY_FILES; number++) {
          Files.write(emptyFile(number), new byte[0]);
        }
      } else {
        return;
      }
      space.measure();
    } catch (IOException e) {
      LOG.debug("The reserve is tried again in the next round", e);
    }
  }

  /** Returns whether there was anything to give up. */
  synchronized boolean release() throws IOException {
    boolean wasThere = Files.deleteIfExists(file);
    for (int number = 1; number <= EMPTY_FILES; number++) {
      wasThere |= Files.deleteIfExists(emptyFile(number));
    }
    if (wasThere) {
      LOG.warn("The disk is full; the queue uses its reserve");
    }
    return wasThere;
  }

  private Path emptyFile(int number) {
    return file.resolveSibling(file.getFileName() + "." + number);
  }
}
