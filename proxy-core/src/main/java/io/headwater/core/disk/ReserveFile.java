package io.headwater.core.disk;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Holds back blocks and inodes, because freeing space on a full disk needs some of both.
 *
 * @param file holds the blocks
 * @param emptyFiles each holds one more inode
 */
public record ReserveFile(Path file, List<Path> emptyFiles) {
  private static final int STEP_BYTES = 256 * Sizes.KB;

  public long bytes() {
    return file.toFile().length();
  }

  /** Whether the reserve has at least this many bytes, and all its inodes. */
  public boolean holds(long bytes) {
    return bytes() >= bytes && emptyFiles.stream().allMatch(Files::exists);
  }

  /** Adds the bytes and inodes that the reserve lacks. A failure keeps those already added. */
  public void growTo(long bytes) throws IOException {
    for (long left = bytes - bytes(); left > 0; left -= STEP_BYTES) {
      // Random bytes get real blocks even on a file system that compresses.
      byte[] noise = new byte[(int) Math.min(left, STEP_BYTES)];
      ThreadLocalRandom.current().nextBytes(noise);
      Files.write(file, noise, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
    for (Path empty : emptyFiles) {
      Files.write(empty, new byte[0]);
    }
  }

  public void shrinkTo(long bytes) throws IOException {
    try (RandomAccessFile shrunk = new RandomAccessFile(file.toFile(), "rw")) {
      shrunk.setLength(bytes);
    }
  }

  /** Deletes the files, and returns whether there were any. */
  public boolean release() throws IOException {
    boolean wasThere = Files.deleteIfExists(file);
    for (Path empty : emptyFiles) {
      wasThere |= Files.deleteIfExists(empty);
    }
    return wasThere;
  }
}
