package io.headwater.local.limits;

import io.headwater.core.disk.DurableFiles;
import io.headwater.core.disk.ReserveFile;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The directory {@code reserve}: blocks and inodes for deleting rows on a full disk. */
public final class DiskReserve {
  private static final Logger LOG = LoggerFactory.getLogger(DiskReserve.class);

  /** The reserve grows in steps of this size, so that not every batch adds to it. */
  private static final int STEP_BYTES = 64 * Sizes.KB;

  private final Path directory;
  private final DiskBudget budget;
  private final RowAges ages;
  private final ReserveFile reserve;

  public DiskReserve(Path parent, DiskBudget budget, RowAges ages) {
    this.directory = parent.resolve("reserve");
    this.budget = budget;
    this.ages = ages;
    // Four inodes: for DuckDB's logs, and for the draft of a file beside them.
    List<Path> emptyFiles = Stream.of("1", "2", "3").map(directory::resolve).toList();
    reserve = new ReserveFile(directory.resolve("4"), emptyFiles);
  }

  /** Grows the reserve to what a checkpoint needs, if the disk has that to spare. */
  public void grow() {
    long wanted = budget.checkpointBytes(ages.tables());
    long held = reserve.bytes();
    long lacking = Math.max(0, wanted - held);
    if (reserve.holds(wanted) || budget.freeBytes() < lacking + STEP_BYTES) {
      return;
    }
    try {
      Files.createDirectories(directory);
      reserve.growTo(held + (lacking + STEP_BYTES - 1) / STEP_BYTES * STEP_BYTES);
    } catch (IOException e) {
      LOG.debug("The local reserve is tried again in the next round", e);
    }
  }

  /** Shrinks the reserve to what a checkpoint needs, once it is over twice that. */
  void shrink() throws IOException {
    long wanted = budget.checkpointBytes(ages.tables());
    if (reserve.bytes() > 2 * wanted) {
      reserve.shrinkTo(wanted);
      DurableFiles.sync(reserve.file());
    }
  }

  /** Deletes the reserve, and returns whether there was any. */
  public boolean release() throws IOException {
    boolean released = reserve.release();
    if (released) {
      // A journalling file system gives the blocks out again only once the deletion is durable.
      DurableFiles.sync(directory);
    }
    return released;
  }
}
