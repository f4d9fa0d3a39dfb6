package io.headwater.storage.disk;

import io.headwater.core.text.Sizes;
import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How much room the store has, under its quota and on its disk. Thread-safe. Files count by their
 * blocks, and a disk with few inodes left has little room.
 *
 * <p>Bytes in the write-ahead log, or on their way there, count twice: a flush copies them to a
 * file before it frees the log.
 */
public final class DiskSpace {
  /** What a refused sender is told. */
  public static final String DISK_IS_FULL = "the gateway's disk is full";

  /** The inodes for a manifest, a log, the options, each family's flush and a rewritten segment. */
  static final int INODES_TO_OPEN = 8;

  /** The bytes for the files of {@link #INODES_TO_OPEN}, apart from their records. */
  public static final long BYTES_TO_OPEN = 128L * Sizes.KB;

  /** The bytes that a free inode is worth: the store merges files that average less. */
  private static final long BYTES_AN_INODE = 512L * Sizes.KB;

  /** The most logs before an open needs room to flush. Each open without that room adds a log. */
  private static final int MOST_LOGS = 3;

  /** An extent takes about 64 bytes, and the index may have a fifth of the heap. */
  public static final long MOST_EXTENTS = Runtime.getRuntime().maxMemory() / 5 / 64;

  private final Path root;
  private final File disk;
  private final long blockBytes;
  private final long quotaBytes;
  private final long capacityBytes;
  private final AtomicLong writtenBytes = new AtomicLong();
  private final AtomicLong waitingBytes = new AtomicLong();
  private volatile long extents;
  private volatile Reading reading = new Reading(new FileSizes(), 0, 0, 0);

  /** One measurement of the disk. {@code writtenBytes} is the total written before it began. */
  private record Reading(FileSizes files, long freeBytes, long freeInodes, long writtenBytes) {}

  public DiskSpace(Path root, long quotaBytes) throws IOException {
    this.root = root;
    this.disk = root.toFile();
    this.blockBytes = Files.getFileStore(root).getBlockSize();
    this.quotaBytes = quotaBytes;
    this.capacityBytes =
        Math.max(QueueSettings.SMALLEST_QUOTA, Math.min(quotaBytes, disk.getTotalSpace()));
  }

  /** The quota, or the disk's size if that is less. */
  public long capacityBytes() {
    return capacityBytes;
  }

  /** Adds up the store's files. Blocks. */
  public synchronized void measure() throws IOException {
    long writtenBefore = writtenBytes.get();
    FileSizes sizes = new FileSizes();
    Files.walkFileTree(root, sizes);
    reading = new Reading(sizes, disk.getUsableSpace(), Inodes.free(root), writtenBefore);
  }

  /** Measures only the disk's free space and inodes, which other programs change too. */
  public synchronized void measureDisk() {
    Reading last = reading;
    reading =
        new Reading(last.files(), disk.getUsableSpace(), Inodes.free(root), last.writtenBytes());
  }

  /** Notes the index's size. The index is in memory, so too many extents lower the quota. */
  public void setExtents(long count) {
    extents = count;
  }

  /** Counts bytes that join, or leave, the writes that wait for the writer. */
  public void addWaiting(long bytes) {
    waitingBytes.addAndGet(bytes);
  }

  public void wrote(long bytes) {
    writtenBytes.addAndGet(bytes);
  }

  public long writtenBytes() {
    return writtenBytes.get();
  }

  /** Whether so much was written since the last measurement that the estimate is too cautious. */
  public boolean isStale() {
    return unmeasuredBytes(reading) > capacityBytes / 32;
  }

  public long usedBytes() {
    Reading last = reading;
    return last.files().all + unmeasuredBytes(last);
  }

  public long walBytes() {
    return reading.files().wal;
  }

  public boolean hasFree(long bytes, int inodes) {
    Reading last = reading;
    return last.freeBytes() >= bytes && last.freeInodes() >= inodes;
  }

  /** {@code moreFiles} is for format 1, in which a flush makes a file for each table. */
  public boolean hasRoomToFlush(int moreFiles) {
    return hasFree(walBytes() + BYTES_TO_OPEN, INODES_TO_OPEN / 2 + moreFiles);
  }

  /** Whether RocksDB can be opened for writing, and then go on for a while. */
  public boolean hasRoomToOpen() {
    FileSizes files = reading.files();
    return hasFree(2 * (BYTES_TO_OPEN + files.manifest), INODES_TO_OPEN)
        && (files.logs < MOST_LOGS || hasRoomToFlush(0));
  }

  /** The size of the largest file that a rewrite may make, while senders go on taking room. */
  public long roomToRewrite() {
    Reading last = reading;
    long underQuota = reserveBytes() + Math.max(0, roomAfter(0)) / 4;
    return last.freeInodes() < 2 ? 0 : Math.min(underQuota, last.freeBytes() - BYTES_TO_OPEN / 2);
  }

  /** Whether it is the disk, not the quota, that leaves less room. */
  public boolean isDiskTheLimit() {
    return diskRoom(reading) < quotaRoom(reading);
  }

  public boolean isShortOfRoom() {
    return roomAfter(0) < capacityBytes / 8;
  }

  /** The room that would be left after this many more bytes; negative if they do not fit. */
  public long roomAfter(long bytes) {
    return roomBeforeWaiting() - 2 * (waitingBytes.get() + bytes);
  }

  /** The room left before the waiting writes are counted, which is what the next commit finds. */
  public long roomBeforeWaiting() {
    Reading last = reading;
    return Math.min(quotaRoom(last), diskRoom(last)) - last.files().wal - 2 * unmeasuredBytes(last);
  }

  /** The room that would be left if the log were empty. */
  public long roomWithoutLog() {
    Reading last = reading;
    return roomBeforeWaiting() + 2 * (last.files().wal + unmeasuredBytes(last));
  }

  /** The room kept from records, for cursors, rewrites and dead letters made in forwarding. */
  public long reserveBytes() {
    return Math.min(16L * Sizes.MB, capacityBytes / 16);
  }

  private long quotaRoom(Reading last) {
    long used = last.files().all;
    long indexed = extents;
    long indexable = indexed < MOST_EXTENTS / 2 ? quotaBytes : used / indexed * MOST_EXTENTS;
    return Math.min(quotaBytes, indexable) - used - reserveBytes();
  }

  private long diskRoom(Reading last) {
    return Math.min(
        last.freeBytes() - reserveBytes(),
        (last.freeInodes() - 2L * INODES_TO_OPEN) * BYTES_AN_INODE);
  }

  private long unmeasuredBytes(Reading last) {
    return writtenBytes.get() - last.writtenBytes();
  }

  private final class FileSizes extends SimpleFileVisitor<Path> {
    long all;
    long wal;
    long manifest;
    int logs;

    @Override
    public FileVisitResult preVisitDirectory(Path directory, BasicFileAttributes attributes) {
      return visitFile(directory, attributes);
    }

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      all += (attributes.size() + blockBytes - 1) / blockBytes * blockBytes;
      if (file.resolveSibling("").endsWith("db")) {
        String name = String.valueOf(file.getFileName());
        if (name.endsWith(".log")) {
          wal += attributes.size();
          logs++;
        } else if (name.startsWith("MANIFEST")) {
          manifest = Math.max(manifest, attributes.size());
        }
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException e) {
      // RocksDB deleted the file during the walk.
      return FileVisitResult.CONTINUE;
    }
  }
}
