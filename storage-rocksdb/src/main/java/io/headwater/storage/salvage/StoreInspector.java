package io.headwater.storage.salvage;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.format.RunReader;
import java.io.IOException;
import java.nio.file.Path;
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

    /** Comes first, with the store's id and the routes that shape its records. */
    default void begin(UUID id, Map<String, byte[]> routes) throws IOException {}
  }

  /**
   * Checks every value of the store in a directory.
   *
   * @throws StoreException if there is no store, it is in use, or its format is newer
   */
  public static StoreReport verify(Path path, StoreReport.Listener listener) throws IOException {
    try (StoreDirectory directory = StoreDirectory.openExisting(path)) {
      return report(directory, survey(directory, listener));
    }
  }

  /** Hands over each readable record that a destination still waits for, in order by table. */
  public static StoreReport readBacklog(Path path, Sink sink) throws IOException {
    try (StoreDirectory directory = StoreDirectory.openExisting(path)) {
      StoreScan survey = survey(directory, StoreReport.Listener.NONE);
      sink.begin(directory.id(), survey.routes());
      for (ReadableRanges table : survey.tables()) {
        readBacklog(survey, table, sink);
      }
      return report(directory, survey);
    }
  }

  private static StoreScan survey(StoreDirectory directory, StoreReport.Listener listener)
      throws IOException {
    RocksDB.loadLibrary();
    return StoreScan.of(Salvage.currentDatabase(directory), List.of(), listener);
  }

  private static StoreReport report(StoreDirectory directory, StoreScan survey) {
    if (directory.isIdentityDamaged()) {
      survey.note(StoreDirectory.IDENTITY_DAMAGE);
    }
    return survey.report();
  }

  private static void readBacklog(StoreScan survey, ReadableRanges holdings, Sink sink)
      throws IOException {
    TableName table = holdings.table();
    SequenceSet waiting = holdings.waiting();
    Predicate<QueuedRecord> isWaitedFor = holdings.isWaitedFor();
    long next = 1;
    for (ReadableRanges.Stretch stretch : holdings.stretches()) {
      long last = stretch.range().last();
      long first = Math.max(next, stretch.range().first());
      if (first > last || !waiting.overlaps(new SequenceRange(first, last))) {
        continue;
      }
      // A run can be in a file twice, and two files can hold the same run.
      AtomicLong wanted = new AtomicLong(first);
      survey.read(
          stretch.file(),
          entry -> {
            RunReader run = entry.run();
            if (run == null || !run.table().equals(table) || run.range().last() > last) {
              return;
            }
            for (QueuedRecord record : run.storedFrom(wanted.get())) {
              wanted.set(record.sequence() + 1);
              if (isWaitedFor.test(record)) {
                sink.accept(table, record);
              }
            }
          });
      next = last + 1;
    }
  }
}
