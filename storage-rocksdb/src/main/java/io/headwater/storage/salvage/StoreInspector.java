package io.headwater.storage.salvage;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.format.RunReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.rocksdb.RocksDB;

/** Reads a stopped store, damaged or not, from its files. It holds the lock and changes nothing. */
public final class StoreInspector {
  private StoreInspector() {}

  /** Takes the records of a backlog. */
  @FunctionalInterface
  public interface Sink {
    void accept(TableName table, QueuedRecord record) throws IOException;

    /** Called before any record, with the store's id, its format, and its records' routes. */
    default void begin(UUID id, boolean isFormat3, Map<String, byte[]> routes) throws IOException {}
  }

  /**
   * Checks every value of the store in a directory.
   *
   * @throws StoreException if there is no store, it is in use, or its format is newer
   */
  public static StoreReport verify(Path path, StoreReport.ProgressListener listener)
      throws IOException {
    try (StoreDirectory directory = StoreDirectory.openExisting(path)) {
      return report(directory, scan(directory, listener));
    }
  }

  /** Hands over each readable record that a destination still waits for, in order by table. */
  public static StoreReport readBacklog(Path path, Sink sink) throws IOException {
    try (StoreDirectory directory = StoreDirectory.openExisting(path)) {
      StoreScan scan = scan(directory, StoreReport.ProgressListener.NONE);
      // A damaged store.properties may have said 3.
      sink.begin(
          directory.id(), directory.isFormat3() || directory.isIdentityDamaged(), scan.routes());
      for (ReadableRanges table : scan.tables()) {
        readBacklog(scan, table, sink);
      }
      return report(directory, scan);
    }
  }

  private static StoreScan scan(StoreDirectory directory, StoreReport.ProgressListener listener)
      throws IOException {
    RocksDB.loadLibrary();
    return new StoreScan(Salvage.currentDatabase(directory), List.of(), listener);
  }

  private static StoreReport report(StoreDirectory directory, StoreScan scan) {
    return scan.report(
        directory.isIdentityDamaged() ? List.of(StoreDirectory.IDENTITY_DAMAGE) : List.of());
  }

  private static void readBacklog(StoreScan scan, ReadableRanges ranges, Sink sink)
      throws IOException {
    TableName table = ranges.table();
    SequenceSet waiting = ranges.waiting();
    Predicate<QueuedRecord> isWaitedFor = ranges.isWaitedFor();
    Predicate<QueuedRecord> isDerivedFrom = ranges.isDerivedFrom();
    long next = 1;
    for (ReadableRanges.Stretch stretch : ranges.stretches()) {
      long last = stretch.range().last();
      long first = Math.max(next, stretch.range().first());
      if (first > last || !waiting.overlaps(new SequenceRange(first, last))) {
        continue;
      }
      // A run can be in a file twice, and two files can hold the same run.
      AtomicLong wanted = new AtomicLong(first);
      scan.read(
          stretch.file(),
          entry -> {
            RunReader run = entry.run();
            if (run == null || !run.table().equals(table) || run.range().last() > last) {
              return;
            }
            List<QueuedRecord> records = new ArrayList<>();
            run.read(wanted.get(), RunReader.Visitor.upTo(last, records::add));
            for (QueuedRecord record : records) {
              wanted.set(record.sequence() + 1);
              if (isWaitedFor.test(record)) {
                sink.accept(table, isDerivedFrom.test(record) ? record.notDerivedAgain() : record);
              }
            }
          });
      next = last + 1;
    }
  }
}
