package io.headwater.local.limits;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.type.DestinationContext.QueueView;
import io.headwater.core.text.Sizes;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.Directories;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Works out how much of the disk the destination takes, and may take. The writer's thread owns it.
 *
 * <p>Its <i>share</i> is the room that other programs leave, less the queue's quota; or half of
 * that room, if the quota is more than half.
 */
public final class DiskBudget {
  private static final long SMALLEST_LOG = 64L * Sizes.KB;
  private static final long LARGEST_LOG = 16L * Sizes.MB;
  private static final long METADATA_BYTES = 192L * Sizes.KB;
  private static final long BLOCK_BYTES = 16L * Sizes.KB;

  /**
   * The most that a checkpoint merges: half of DuckDB's memory. A larger merge spills, and no batch
   * is stored meanwhile: text that does not compress is rewritten at about 10 MB a second.
   */
  private static final long MAX_MERGED_BYTES = 64L * Sizes.MB;

  private final DatabaseFile database;
  private final QueueView queue;
  private LocalLimits limits;

  /** The size of the file's blocks that hold something. */
  private long usedBytes;

  private long otherBytes;

  /** The database's size when the share first fell below that size, or 0. */
  private long frozenBytes;

  public DiskBudget(DatabaseFile database, QueueView queue, LocalLimits limits) {
    this.database = database;
    this.queue = queue;
    this.limits = limits;
  }

  public LocalLimits limits() {
    return limits;
  }

  public void setLimits(LocalLimits next) {
    limits = next;
  }

  public long usedBytes() {
    return usedBytes;
  }

  public void setUsedBytes(long bytes) {
    usedBytes = bytes;
  }

  /** Adds up the files beside the database and its log, except queries' short-lived spill. */
  public void measure() throws IOException {
    long bytes = 0;
    for (Path entry : Directories.list(database.directory())) {
      String name = Directories.nameOf(entry);
      if (!name.startsWith(DatabaseFile.FILE_NAME) && !name.equals(DatabaseFile.SPILL)) {
        bytes += Directories.sizeOf(entry);
      }
    }
    otherBytes = bytes;
  }

  public long totalBytes() {
    return database.fileBytes() + database.logBytes() + otherBytes;
  }

  public long freeBytes() {
    return disk().getUsableSpace();
  }

  /** The log's size at which a checkpoint is made. Space comes back in steps of about this. */
  public long logLimit() {
    return Math.max(SMALLEST_LOG, Math.min(LARGEST_LOG, allowedBytes() / 32));
  }

  /** How many merges of row groups a checkpoint may make. Each needs room for a second copy. */
  public long merges(long rowBytes) {
    long groupBytes = Math.max(64, rowBytes) * DatabaseFile.ROW_GROUP_ROWS;
    long largestMerge = Math.min(groupBytes, usedBytes + logLimit());
    return Math.min(allowedBytes() / 16 / groupBytes, MAX_MERGED_BYTES / largestMerge);
  }

  /** The disk space that a checkpoint of the present log may need. */
  long checkpointBytes(int tables) {
    return database.logBytes() + METADATA_BYTES + Math.min(logLimit(), tables * BLOCK_BYTES);
  }

  /** The most that the file's used blocks may take. */
  long usedLimit() {
    Long size = sizeLimit();
    return size == null ? Long.MAX_VALUE : Math.max(size / 2, size - overhead());
  }

  /** Whether rows must be deleted. A log that was written under a higher limit counts too. */
  boolean isPastUsedLimit() {
    return usedBytes + Math.max(0, database.logBytes() - 2 * logLimit()) > usedLimit();
  }

  public boolean isOverMaxSize() {
    Long size = sizeLimit();
    return size != null && usedBytes + overhead() > size;
  }

  /** Whether rows are deleted to stay within the share of the disk, and not for max_size. */
  boolean isDiskTheLimit() {
    Long size = sizeLimit();
    return size != null && !size.equals(limits.maxBytes());
  }

  /** Whether the file has enough free blocks to be worth making shorter. */
  boolean isBloated() {
    long free = database.fileBytes() - usedBytes;
    long slack = logLimit() + Sizes.MB / 2;
    return free > slack
        && (free > usedBytes / 2 || database.fileBytes() - slack - logLimit() > usedLimit());
  }

  public boolean isPastShare() {
    return !rotates() && usedBytes + 2 * database.logBytes() + otherBytes > share();
  }

  /** Why a batch of this size must wait, or null. */
  public @Nullable DeliveryFailure shortage(long batchBytes) {
    long spare = Math.max(0, database.fileBytes() - usedBytes);
    if (freeBytes() < 2 * batchBytes + METADATA_BYTES + Math.max(0, database.logBytes() - spare)) {
      return diskFull("the disk of " + database.directory() + " is full");
    }
    if (isPastShare()) {
      String kept =
          ", and the disk's last " + Sizes.format(freeBytes()) + " are kept for the queue";
      return new DeliveryFailure(Problem.DISK_SPACE, sizeInWords() + kept, advice());
    }
    if ((usedBytes - LARGEST_LOG / 4) * 4 / 5 > usedLimit()) {
      return new DeliveryFailure(
          Problem.DISK_SPACE,
          sizeInWords() + ", which is past max_size",
          "Records are held until its oldest rows are freed; if this lasts, lower max_size and"
              + " reload, or free room on the disk for a copy of the rows that stay.");
    }
    return null;
  }

  public DeliveryFailure diskFull(String detail) {
    String advice =
        limits.maxBytes() == null
            ? advice()
            : "Records are held until the disk has free bytes and inodes again; free "
                + Sizes.format(database.logBytes() + Sizes.MB)
                + " or more, or lower max_size on the local destination and run `headwater"
                + " reload`.";
    return new DeliveryFailure(Problem.DISK_SPACE, detail, advice);
  }

  private String sizeInWords() {
    return "the local database takes " + Sizes.format(totalBytes());
  }

  private String advice() {
    long fitting = share() * 3 / 4 / Sizes.MB;
    if (fitting < 1 || totalBytes() < LocalLimits.SMALLEST_SIZE) {
      return "Records are held until the disk has free bytes and inodes again; max_size or"
          + " retention on the local destination bounds its part of the disk.";
    }
    return "Records are held; free some disk, or let the oldest rows be deleted: set retention, or"
        + " max_size: "
        + fitting
        + "MB, on the local destination and run `headwater reload`.";
  }

  private long share() {
    long room = freeBytes() + totalBytes() + queue.usedBytes().getAsLong();
    return room - Math.min(queue.quotaBytes(), room / 2);
  }

  /** The share, or max_size if that is less. */
  private long allowedBytes() {
    return Math.min(share(), Objects.requireNonNullElse(limits.maxBytes(), Long.MAX_VALUE));
  }

  private long overhead() {
    return otherBytes + 2 * logLimit();
  }

  /**
   * Whether old rows are deleted to stay within the share. With a max_size that the disk has no
   * room for, old rows make way for new ones at the share. A share that then falls costs no further
   * row, and one that is tiny holds the records instead.
   */
  private boolean rotates() {
    Long max = limits.maxBytes();
    return max != null && reachableBytes() >= Math.min(max / 2, disk().getTotalSpace() / 8);
  }

  private long reachableBytes() {
    long share = share();
    if (share >= frozenBytes) {
      long size = database.fileBytes() + overhead();
      // Leave room for the log's content, or its checkpoint would cause rows to be deleted.
      frozenBytes = size > share ? size + 2 * database.logBytes() : 0;
    }
    return Math.max(share, frozenBytes);
  }

  private @Nullable Long sizeLimit() {
    Long max = limits.maxBytes();
    return max != null && rotates() ? Long.valueOf(Math.min(max, reachableBytes())) : max;
  }

  /** The directory, or the nearest one above it that exists. */
  private File disk() {
    File existing = database.directory().toFile();
    while (!existing.exists() && existing.getParentFile() != null) {
      existing = existing.getParentFile();
    }
    return existing;
  }
}
