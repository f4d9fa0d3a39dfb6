package io.headwater.storage.rocksfile;

import io.headwater.core.disk.ByteReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Reads write-ahead logs, oldest first, and notes the damage that RocksDB would pass over. */
public final class WalReader {
  private static final int BATCH_HEADER = 12;

  private final Set<Path> damaged = new LinkedHashSet<>();
  private final Set<Long> families = new HashSet<>();
  private long firstVersion = Long.MAX_VALUE;
  private long lastVersion;
  private long lastCommitVersion;
  private long damagedValues;
  private boolean follows;
  private boolean gapBetweenFiles;
  private boolean tailDamaged;

  /** Reads one log. A batch cut short is damage only if {@code syncedVersion} covers it. */
  public void read(Path file, long syncedVersion, FileEntry.Sink sink) throws IOException {
    follows = false;
    LogFile.read(
        file,
        (record, state) -> {
          // Skip a cut-short batch that was never acknowledged, as a power cut or full disk leaves.
          if (state != LogFile.State.CUT_SHORT || versionOf(record) <= syncedVersion) {
            take(file, record, state, sink);
          }
        });
  }

  /** The entries of a write batch that is in memory, not in a log. */
  public static List<FileEntry> entriesOf(byte[] written) throws IOException {
    List<FileEntry> entries = new ArrayList<>();
    BatchParser batch = new BatchParser(written, 0);
    batch.read(BATCH_HEADER, false);
    batch.drainTo(entries::add, false);
    return entries;
  }

  public Set<Path> damaged() {
    return damaged;
  }

  /** The ids of the column families that sound batches write to. */
  public Set<Long> families() {
    return families;
  }

  public long firstVersion() {
    return firstVersion;
  }

  /** The version of the last sound entry, or 0. */
  public long lastVersion() {
    return lastVersion;
  }

  /** Like {@link #lastVersion}, but leaving out the trimmer's range deletes. */
  public long lastCommitVersion() {
    return lastCommitVersion;
  }

  public long damagedValues() {
    return damagedValues;
  }

  /** Whether versions skip between logs. A failed write does that too, so it proves no damage. */
  public boolean hasGapBetweenFiles() {
    return gapBetweenFiles;
  }

  /** Whether no sound batch follows the last damage. */
  public boolean isTailDamaged() {
    return tailDamaged;
  }

  private static long versionOf(byte[] batch) {
    return batch.length >= BATCH_HEADER ? LogFile.little(batch).getLong() : Long.MAX_VALUE;
  }

  private void take(Path file, byte[] record, LogFile.State state, FileEntry.Sink sink)
      throws IOException {
    long claimed = versionOf(record);
    boolean sound = state == LogFile.State.SOUND && record.length >= BATCH_HEADER;
    BatchParser batch = new BatchParser(record, sound ? claimed : lastVersion + 1);
    batch.read(BATCH_HEADER, state == LogFile.State.DAMAGED);
    int bad = batch.drainTo(sink, !sound);
    damagedValues += bad;
    boolean gap = sound && lastVersion > 0 && claimed != lastVersion + 1;
    gapBetweenFiles |= gap && !follows;
    if (!sound || bad > 0 || (gap && follows)) {
      damaged.add(file);
    }
    tailDamaged = !sound || (tailDamaged && !batch.isCommit);
    follows = sound;
    if (sound) {
      families.addAll(batch.familyIds);
      firstVersion = Math.min(firstVersion, claimed);
      lastVersion = claimed + LogFile.little(record).getInt(Long.BYTES) - 1;
      lastCommitVersion = batch.isCommit ? lastVersion : lastCommitVersion;
    }
  }

  /** A write batch: a version, a count, and entries that each start with a tag. */
  private static final class BatchParser extends EntryParser {
    private static final int DELETE = 0;
    private static final int PUT = 1;
    private static final int FAMILY_DELETE = 4;
    private static final int FAMILY_PUT = 5;
    private static final int FAMILY_DELETE_RANGE = 14;
    private static final int MOST_PADDING = 6;

    final Set<Long> familyIds = new HashSet<>();
    boolean isCommit;
    private final long version;

    BatchParser(byte[] record, long version) {
      super(record, record.length);
      this.version = version;
    }

    @Override
    Layout parse(ByteBuffer buffer, byte[] previousKey) {
      int tag = buffer.get();
      Action action =
          switch (tag) {
            case PUT, FAMILY_PUT -> Action.PUT;
            case DELETE, FAMILY_DELETE -> Action.DELETE;
            case FAMILY_DELETE_RANGE -> Action.OTHER;
            default -> throw new IllegalArgumentException("no entry has the tag " + tag);
          };
      ByteReader in = new ByteReader(buffer);
      familyIds.add(tag > PUT ? in.varint() : 0);
      byte[] key = in.sized();
      if (key.length == 0) {
        throw new IllegalArgumentException("no key is empty");
      }
      isCommit |= action != Action.OTHER;
      int size = action == Action.DELETE ? 0 : in.count();
      return new Layout(action, key, buffer.position(), buffer.position() + size);
    }

    @Override
    long versionAt(int valueAt, int index) {
      return version + index;
    }

    /** A damaged record may take in the zeros that fill up a block of the log. */
    @Override
    boolean endsAt(int at) {
      return end - at <= MOST_PADDING && IntStream.range(at, end).allMatch(i -> bytes[i] == 0);
    }
  }
}
