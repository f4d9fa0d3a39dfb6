package io.headwater.storage;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.concurrent.atomic.AtomicLong;

/**
 * How much room the store has, under its quota and on its disk. Thread-safe.
 *
 * <p>Bytes in the write-ahead log, or on their way there, count twice: a flush copies them to a
 * file before it frees the log.
 */
final class Space {
  private final Path root;
  private final File disk;
  private final long quotaBytes;
  private final long capacityBytes;
  private final AtomicLong writtenBytes = new AtomicLong();
  private final AtomicLong waitingBytes = new AtomicLong();
  private volatile Reading reading = new Reading(0, 0, 0, 0);

  /** One look at the disk. {@code writtenBytes} is the total written before that look began. */
  private record Reading(long fileBytes, long walBytes, long diskFreeBytes, long writtenBytes) {}

  Space(Path root, long quotaBytes) {
    this.root = root;
    this.disk = root.toFile();
    this.quotaBytes = quotaBytes;
    this.capacityBytes =
        Math.max(QueueSettings.SMALLEST_QUOTA, Math.min(quotaBytes, disk.getTotalSpace()));
  }

  /** The quota, or the disk's size if that is less. */
  long capacityBytes() {
    return capacityBytes;
  }

  /** Adds up the store's files. Blocks. */
  synchronized void measure() throws IOException {
    long writtenBefore = writtenBytes.get();
    FileSizes sizes = new FileSizes();
    Files.walkFileTree(root, sizes);
    reading = new Reading(sizes.all, sizes.wal, disk.getUsableSpace(), writtenBefore);
  }

  /** Looks only at the disk's free space, which other programs change too. */
  synchronized void measureDisk() {
    Reading last = reading;
    reading =
        new Reading(last.fileBytes(), last.walBytes(), disk.getUsableSpace(), last.writtenBytes());
  }

  /** Counts bytes that join, or leave, the writes that wait for the writer. */
  void addWaiting(long bytes) {
    waitingBytes.addAndGet(bytes);
  }

  void wrote(long bytes) {
    writtenBytes.addAndGet(bytes);
  }

  long writtenBytes() {
    return writtenBytes.get();
  }

  /** Whether so much was written since the last look that the estimate has grown too cautious. */
  boolean isStale() {
    return unmeasuredBytes(reading) > capacityBytes / 32;
  }

  long usedBytes() {
    Reading last = reading;
    return last.fileBytes() + unmeasuredBytes(last);
  }

  long walBytes() {
    return reading.walBytes();
  }

  long diskFreeBytes() {
    return reading.diskFreeBytes();
  }

  boolean hasRoomToFlush() {
    Reading last = reading;
    return last.diskFreeBytes() > last.walBytes() + reserveBytes() / 2;
  }

  /** Whether it is the disk, not the quota, that leaves less room. */
  boolean isDiskTheLimit() {
    return diskRoom(reading) < quotaRoom(reading);
  }

  /** The room that would be left after this many more bytes; negative if they do not fit. */
  long roomAfter(long bytes) {
    Reading last = reading;
    long inFlight = unmeasuredBytes(last) + waitingBytes.get() + bytes;
    return Math.min(quotaRoom(last), diskRoom(last)) - last.walBytes() - 2 * inFlight;
  }

  /** Kept free of records, for cursors, the manifest and dead letters found while forwarding. */
  long reserveBytes() {
    return Tuning.walBytes(capacityBytes) / 2;
  }

  private long quotaRoom(Reading last) {
    return quotaBytes - last.fileBytes() - reserveBytes();
  }

  private long diskRoom(Reading last) {
    return last.diskFreeBytes() - reserveBytes();
  }

  private long unmeasuredBytes(Reading last) {
    return writtenBytes.get() - last.writtenBytes();
  }

  private static final class FileSizes extends SimpleFileVisitor<Path> {
    long all;
    long wal;

    @Override
    public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
      all += attributes.size();
      if (file.toString().endsWith(".log") && file.resolveSibling("").endsWith("db")) {
        wal += attributes.size();
      }
      return FileVisitResult.CONTINUE;
    }

    @Override
    public FileVisitResult visitFileFailed(Path file, IOException e) {
      // RocksDB deleted it meanwhile.
      return FileVisitResult.CONTINUE;
    }
  }
}
