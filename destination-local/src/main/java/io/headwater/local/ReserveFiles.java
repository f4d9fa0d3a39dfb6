package io.headwater.local;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Blocks and inodes that are held back, because deleting rows on a full disk needs both. */
final class ReserveFiles {
  private static final Logger LOG = LoggerFactory.getLogger(ReserveFiles.class);
  private static final int STEP_BYTES = 64 * Sizes.KB;

  /** For DuckDB's logs, and for the draft of a file beside them. */
  private static final int FILES = 4;

  private final Path directory;

  ReserveFiles(Path parent) {
    this.directory = parent.resolve("reserve");
  }

  long bytes() {
    return file(FILES).toFile().length();
  }

  /** Takes what it lacks, if the disk has that to spare. */
  void growTo(long wanted, long freeBytes) {
    long lacking = wanted - bytes();
    if (lacking <= 0 || freeBytes < lacking + STEP_BYTES) {
      return;
    }
    try {
      Files.createDirectories(directory);
      for (int number = 1; number < FILES; number++) {
        Files.write(file(number), new byte[0]);
      }
      // Random, so that a file system that compresses gives it real blocks.
      byte[] noise = new byte[STEP_BYTES];
      for (; lacking > 0; lacking -= STEP_BYTES) {
        ThreadLocalRandom.current().nextBytes(noise);
        Files.write(file(FILES), noise, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
      }
    } catch (IOException e) {
      LOG.debug("The local reserve is tried again in the next round", e);
    }
  }

  void shrinkTo(long wanted) throws IOException {
    if (bytes() > 2 * wanted) {
      try (FileChannel file = FileChannel.open(file(FILES), StandardOpenOption.WRITE)) {
        file.truncate(wanted).force(true);
      }
    }
  }

  /** Returns whether there was any. */
  boolean release() throws IOException {
    boolean released = false;
    for (int number = 1; number <= FILES; number++) {
      released |= Files.deleteIfExists(file(number));
    }
    if (released) {
      // A journalling file system gives the blocks out again only once the deletion is durable.
      SmallFiles.sync(directory);
    }
    return released;
  }

  private Path file(int number) {
    return directory.resolve(Integer.toString(number));
  }
}
