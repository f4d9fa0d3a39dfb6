package io.headwater.local.recovery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import io.headwater.core.disk.DurableFiles;
import io.headwater.core.disk.UnwrittenTail;
import io.headwater.core.text.Sizes;
import io.headwater.local.table.ProgressTable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Finds what is readable in DuckDB's write-ahead log. DuckDB itself refuses a log with a bad entry,
 * and silently drops one with a bad header.
 *
 * <p>After the header, each entry is its length, its checksum and an object whose first field is
 * its type. A commit has entries for its rows and for its progress, in either order, and ends with
 * a flush entry.
 */
final class WalRepair {
  /** The shortest header: version 2, for any database. */
  private static final byte[] HEADER = {0x64, 0, 0x62, 0x65, 0, 2, -1, -1};

  private static final int MAX_HEADER_BYTES = 128;
  private static final int FRAME_BYTES = 2 * Long.BYTES;
  private static final int SMALLEST_OBJECT = 5;
  private static final int TYPE_FIELD = 0x64;
  private static final int END_OF_OBJECT = 0xFFFF;
  private static final int VERSION = 0x62;
  private static final int USE_TABLE = 25;
  private static final int INSERT = 26;
  private static final int DELETE = 27;
  private static final int FLUSH = 100;
  private static final int MAX_RANGES = 1024;

  private final Path log;
  private final RangeSet<Long> readable = TreeRangeSet.create();
  private boolean hasHeader;
  private long damagedAt = -1;
  private long unwrittenAt = -1;

  /**
   * Reads the log.
   *
   * @param onlyInsertsAreFollowed whether its writer made a checkpoint after each other change.
   *     Only then are the commits behind the damage known to fit their tables.
   */
  WalRepair(Path log, boolean onlyInsertsAreFollowed) throws IOException {
    this.log = log;
    if (log.toFile().length() >= HEADER.length) {
      try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r")) {
        scan(new ChecksumReader(file), onlyInsertsAreFollowed);
      }
    }
  }

  /** The offset of the first damage, or -1. A last write that never finished is not damage. */
  long damagedAt() {
    return damagedAt;
  }

  /** Cuts off the zeros that a power cut left of a last write, which DuckDB would refuse. */
  void dropUnwrittenTail() throws IOException {
    if (unwrittenAt >= 0) {
      try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "rw")) {
        file.setLength(unwrittenAt);
      }
      DurableFiles.sync(log);
    }
  }

  /** Writes a log of the readable commits, durably. */
  void writeTo(Path repaired) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(log.toFile(), "r");
        OutputStream out = Files.newOutputStream(repaired)) {
      ChecksumReader reader = new ChecksumReader(file);
      if (!hasHeader) {
        out.write(HEADER);
      }
      for (Range<Long> range : readable.asRanges()) {
        for (long at = range.lowerEndpoint(); at < range.upperEndpoint(); at += Sizes.MB) {
          out.write(reader.bytes(at, (int) Math.min(Sizes.MB, range.upperEndpoint() - at)));
        }
      }
    }
    DurableFiles.sync(repaired);
  }

  private void scan(ChecksumReader reader, boolean onlyInsertsAreFollowed) throws IOException {
    hasHeader = reader.number(0, 3) == ((VERSION << 16) | TYPE_FIELD);
    if (hasHeader && reader.number(5, 1) != HEADER[5]) {
      return;
    }
    long at = hasHeader ? endOfHeader(reader) : 0;
    readable.add(Range.closedOpen(0L, at));
    boolean mayGoOn = onlyInsertsAreFollowed;
    long commitStart = at;
    boolean isProgress = false;
    boolean lacksRows = false;
    while (at < reader.length()) {
      if (!isEntry(reader, at)) {
        if (at == commitStart && isUnwritten(reader, at)) {
          unwrittenAt = at;
          return;
        }
        long next = nextCommit(reader, at + 1);
        if (damagedAt < 0 && (next < reader.length() || !hasHeader || !isTorn(reader, at))) {
          damagedAt = at;
        }
        if (!mayGoOn || readable.asRanges().size() >= MAX_RANGES) {
          return;
        }
        at = next;
        commitStart = next;
        // This may be the middle of a commit, whose progress must not outlive its rows.
        lacksRows = true;
        continue;
      }
      long type = reader.number(at + FRAME_BYTES + 2, 1);
      isProgress = type == USE_TABLE ? namesProgressTable(reader, at) : isProgress;
      lacksRows &= type != INSERT || isProgress;
      mayGoOn &=
          type == USE_TABLE || type == INSERT || type == FLUSH || (type == DELETE && isProgress);
      if (damagedAt >= 0 && !mayGoOn) {
        return;
      }
      at += FRAME_BYTES + reader.number(at, Long.BYTES);
      if (type == FLUSH) {
        if (!lacksRows) {
          readable.add(Range.closedOpen(commitStart, at));
        }
        commitStart = at;
        lacksRows = false;
      }
    }
  }

  /** The header ends at its first two bytes of 0xFF, which none of its numbers has in a row. */
  private static long endOfHeader(ChecksumReader reader) throws IOException {
    long limit = Math.min(MAX_HEADER_BYTES, reader.length());
    for (long end = HEADER.length; end <= limit; end++) {
      if (reader.number(end - 2, 2) == END_OF_OBJECT) {
        return end;
      }
    }
    return limit;
  }

  private static long nextCommit(ChecksumReader reader, long from) throws IOException {
    long at = from;
    while (at < reader.length()
        && !(isEntry(reader, at) && reader.number(at + FRAME_BYTES + 2, 1) == USE_TABLE)) {
      at++;
    }
    return at;
  }

  private static boolean namesProgressTable(ChecksumReader reader, long at) throws IOException {
    int bytes = (int) Math.min(Sizes.KB, reader.number(at, Long.BYTES));
    return new String(reader.bytes(at + FRAME_BYTES, bytes), ISO_8859_1)
        .contains(ProgressTable.NAME);
  }

  private static boolean isUnwritten(ChecksumReader reader, long at) throws IOException {
    int inPage = (int) (at % UnwrittenTail.PAGE_BYTES);
    long bytes = reader.length() - at + inPage;
    return bytes <= UnwrittenTail.PAGE_BYTES
        && UnwrittenTail.isAt(reader.bytes(at - inPage, (int) bytes), inPage);
  }

  private static boolean isTorn(ChecksumReader reader, long at) throws IOException {
    long left = reader.length() - at - FRAME_BYTES;
    return left < 0 || reader.number(at, Long.BYTES) > left;
  }

  private static boolean isEntry(ChecksumReader reader, long at) throws IOException {
    if (isTorn(reader, at)) {
      return false;
    }
    long bytes = reader.number(at, Long.BYTES);
    return bytes >= SMALLEST_OBJECT
        && reader.number(at + FRAME_BYTES, 2) == TYPE_FIELD
        && reader.number(at + FRAME_BYTES + bytes - 2, 2) == END_OF_OBJECT
        && reader.isIntact(at + Long.BYTES, Long.BYTES + bytes);
  }
}
