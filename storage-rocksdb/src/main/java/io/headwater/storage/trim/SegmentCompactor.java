package io.headwater.storage.trim;

import io.headwater.core.text.Sizes;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.SegmentFiles;
import io.headwater.storage.database.SegmentIndex;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.ledger.Ledgers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.RocksDBException;

/**
 * Keeps the size of the files in proportion to the backlog. It deletes segments that nobody needs,
 * rewrites those that are partly delivered, and merges small files. The trimmer's lock guards it.
 */
final class SegmentCompactor {
  /** How long a file's backlog must be unchanged for a rewrite. A draining file soon goes whole. */
  private static final long UNCHANGED_NANOS = TimeUnit.SECONDS.toNanos(5);

  private static final long LEAST_GAIN_BYTES = 8L * Sizes.KB;

  /** Past these counts, plus one for each {@link #BYTES_A_FILE}, the smallest files are merged. */
  private static final int SPARE_SEGMENT_FILES = 6;

  private static final int SPARE_OTHER_FILES = 2;
  private static final long BYTES_A_FILE = 768L * Sizes.KB;
  private static final int MOST_MERGED = 32;

  private final Ledgers ledgers;
  private Map<Long, Seen> seen = new HashMap<>();

  /**
   * What was last known of some segments.
   *
   * @param wholeBytes the size before compression that the files stand for
   */
  private record Seen(long wholeBytes, long waitingBytes, long sinceNanos) {}

  /** Files that no commit adds to any more. */
  record Sealed(SegmentFiles files, List<Extent> extents, boolean isNeeded, double waitingPart) {
    long keptBytes() {
      return (long) (files.bytes() * waitingPart);
    }

    long gainBytes() {
      return files.bytes() - keptBytes();
    }
  }

  SegmentCompactor(Ledgers ledgers) {
    this.ledgers = ledgers;
  }

  List<Sealed> assess(RocksDatabase database, long nowNanos) {
    SegmentIndex index = database.index();
    long open = index.openSegment();
    Map<Long, Seen> seenNow = new HashMap<>();
    List<Sealed> all = new ArrayList<>();
    for (SegmentFiles files : SegmentFiles.of(database)) {
      if (files.last() >= open && files.first() < SegmentIndex.FIRST_REWRITTEN) {
        continue;
      }
      List<Extent> extents = index.between(files.first(), files.last());
      long waiting = ledgers.waitingBytes(extents);
      Seen before = seen.get(files.first());
      long whole =
          before != null && files.first() >= SegmentIndex.FIRST_REWRITTEN
              ? before.wholeBytes()
              : extents.stream().mapToLong(Extent::bytes).sum();
      boolean isSame = before != null && before.waitingBytes() == waiting;
      seenNow.put(files.first(), isSame ? before : new Seen(whole, waiting, nowNanos));
      double part = waiting >= whole ? 1 : (double) waiting / whole;
      all.add(new Sealed(files, extents, extents.stream().anyMatch(ledgers::needs), part));
    }
    seen = seenNow;
    return all;
  }

  /** Deletes the files that no destination needs, and returns whether there were any. */
  boolean deleteUnneeded(RocksDatabase database, List<Sealed> assessed) throws RocksDBException {
    List<Sealed> unneeded =
        assessed.stream().filter(one -> !one.isNeeded() && one.files().isAtRest()).toList();
    delete(database, unneeded);
    return !unneeded.isEmpty();
  }

  /**
   * The unneeded files that RocksDB will not try to open. Every read opens those in level 0, and a
   * read of those also opens the first rewritten file.
   */
  static List<LiveFileMetaData> deletableWhileReadOnly(List<Sealed> assessed) {
    boolean sparesFirstRewritten = assessed.stream().anyMatch(one -> !one.files().isAtRest());
    List<LiveFileMetaData> files = new ArrayList<>();
    for (Sealed one : assessed) {
      if (sparesFirstRewritten && one.files().first() >= SegmentIndex.FIRST_REWRITTEN) {
        sparesFirstRewritten = false;
      } else if (!one.isNeeded() && one.files().isAtRest()) {
        files.addAll(one.files().files());
      }
    }
    return files;
  }

  /**
   * The files that gain the most from a rewrite, or none.
   *
   * @param restingPart how much of a file must be delivered, if that has not changed lately
   * @param changingPart the same, for a file that is being drained
   */
  List<Sealed> partlyDelivered(
      List<Sealed> assessed, double restingPart, double changingPart, long roomBytes, long now) {
    return assessed.stream()
        .filter(one -> one.isNeeded() && one.keptBytes() <= roomBytes)
        .filter(one -> one.gainBytes() >= LEAST_GAIN_BYTES)
        .filter(one -> 1 - one.waitingPart() >= (isResting(one, now) ? restingPart : changingPart))
        .max(Comparator.comparingLong(Sealed::gainBytes))
        .stream()
        .toList();
  }

  /** The smallest files, if there are too many. Each is merged with about its own size. */
  List<Sealed> tooSmall(List<Sealed> assessed, long roomBytes) {
    List<Sealed> bySize = new ArrayList<>(assessed.stream().filter(Sealed::isNeeded).toList());
    long allBytes = bySize.stream().mapToLong(one -> one.files().bytes()).sum();
    if (bySize.size() <= SPARE_SEGMENT_FILES + allBytes / BYTES_A_FILE) {
      return List.of();
    }
    bySize.sort(Comparator.comparingLong(Sealed::keptBytes));
    List<Sealed> merged = new ArrayList<>();
    long bytes = 0;
    for (Sealed next : bySize) {
      boolean isEnough =
          merged.size() >= 2
              && (next.keptBytes() > bytes || bytes > BYTES_A_FILE || merged.size() == MOST_MERGED);
      if (isEnough || bytes + next.keptBytes() > roomBytes) {
        break;
      }
      merged.add(next);
      bytes += next.keptBytes();
    }
    return merged.size() < 2 ? List.of() : merged;
  }

  /** Rewrites files as one, of their waiting records. False if given none, or any not at rest. */
  boolean rewrite(RocksDatabase database, List<Sealed> sources, long nowNanos)
      throws IOException, RocksDBException {
    if (sources.isEmpty() || !sources.stream().allMatch(one -> one.files().isAtRest())) {
      return false;
    }
    try (SegmentWriter writer = new SegmentWriter(database, ledgers)) {
      writer.copy(sources.stream().flatMap(one -> one.extents().stream()).toList());
      List<Extent> written = writer.finish();
      if (!written.isEmpty()) {
        // Record the copy as wholly waiting, or the estimate could have it rewritten again.
        long waiting = ledgers.waitingBytes(written);
        seen.put(written.get(0).segment(), new Seen(waiting, waiting, nowNanos));
      }
    }
    delete(database, sources);
    return true;
  }

  /**
   * Merges the smallest neighbours among the files of ledgers and of dead letters, if there are too
   * many. RocksDB merges only those that overlap, and new dead letters overlap nothing.
   */
  static boolean mergeOthers(RocksDatabase database, long roomBytes) throws RocksDBException {
    Map<String, List<LiveFileMetaData>> byFamily = database.files();
    for (String family : List.of(ColumnFamily.META, ColumnFamily.DEAD_LETTERS)) {
      List<LiveFileMetaData> files = byFamily.getOrDefault(family, List.of());
      long allBytes = files.stream().mapToLong(LiveFileMetaData::size).sum();
      if (files.size() > SPARE_OTHER_FILES + allBytes / BYTES_A_FILE
          && files.stream().allMatch(RocksDatabase::isAtRest)) {
        ToLongFunction<Integer> pairBytes = i -> files.get(i).size() + files.get(i + 1).size();
        int at =
            IntStream.range(0, files.size() - 1)
                .boxed()
                .min(Comparator.comparingLong(pairBytes))
                .orElseThrow();
        if (pairBytes.applyAsLong(at) <= roomBytes) {
          database.compact(family, files.get(at).smallestKey(), files.get(at + 1).largestKey());
          return database.files(family).size() < files.size();
        }
      }
    }
    return false;
  }

  private boolean isResting(Sealed sealed, long nowNanos) {
    Seen last = seen.get(sealed.files().first());
    return last != null && nowNanos - last.sinceNanos() >= UNCHANGED_NANOS;
  }

  private static void delete(RocksDatabase database, List<Sealed> all) throws RocksDBException {
    List<byte[]> ranges = new ArrayList<>();
    for (Sealed sealed : all) {
      SegmentFiles files = sealed.files();
      database.index().remove(files.first(), files.last());
      ranges.addAll(List.of(StoreKeys.number(files.first()), StoreKeys.endOfSegment(files.last())));
    }
    database.deleteFiles(ColumnFamily.RECORDS, ranges);
  }
}
