package io.headwater.storage.disk;

import io.headwater.core.disk.ReserveFile;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The store's {@link ReserveFile}: blocks and inodes that are held back for a full disk. They are
 * released only when that lets the store free more, or the program that filled the disk would just
 * take their place.
 */
public final class FullDiskReserve {
  private static final Logger LOG = LoggerFactory.getLogger(FullDiskReserve.class);
  private static final int STEP_BYTES = 256 * Sizes.KB;

  /** The reserve grows a step per this many stored bytes, for a larger manifest and rewrites. */
  private static final int STORE_BYTES_A_STEP = 8 * Sizes.MB;

  private static final int MOST_STEPS = 16;
  private static final int EMPTY_FILES = DiskSpace.INODES_TO_OPEN - 1;

  private final ReserveFile file;
  private final DiskSpace space;

  public FullDiskReserve(Path root, DiskSpace space) {
    Stream<Path> emptyFiles =
        IntStream.rangeClosed(1, EMPTY_FILES).mapToObj(n -> root.resolve("ballast." + n));
    this.file = new ReserveFile(root.resolve("ballast"), emptyFiles.toList());
    this.space = space;
  }

  public long bytes() {
    return file.bytes();
  }

  /** Grows or shrinks the reserve to suit the store, as far as the disk's last reading has room. */
  public synchronized void fit() {
    long wanted = STEP_BYTES * Math.min(MOST_STEPS, 1 + space.usedBytes() / STORE_BYTES_A_STEP);
    long bytes = bytes();
    boolean isTooLarge = bytes > (wanted == STEP_BYTES ? wanted : wanted + STEP_BYTES);
    try {
      if (isTooLarge) {
        file.shrinkTo(wanted);
      } else if (!file.holds(wanted) && space.hasFree(wanted - bytes, 1)) {
        file.growTo(wanted);
      } else {
        return;
      }
      space.measure();
    } catch (IOException e) {
      LOG.debug("The reserve is tried again in the next round", e);
    }
  }

  public synchronized void release() throws IOException {
    if (file.release()) {
      LOG.warn("The disk is full; the queue uses its reserve");
    }
  }
}
