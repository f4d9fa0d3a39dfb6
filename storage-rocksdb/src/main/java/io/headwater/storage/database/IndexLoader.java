package io.headwater.storage.database;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.Recipients;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.StoredSegment;
import io.headwater.storage.ledger.Ledger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import org.rocksdb.RocksDBException;

/** Fills the index of a database that was just opened, and checks it against the ledgers. */
public final class IndexLoader {
  private final RocksDatabase database;
  private final SegmentIndex index;
  private final NavigableSet<Long> stored = new TreeSet<>();
  private final Set<Long> present = new HashSet<>();

  private IndexLoader(RocksDatabase database) {
    this.database = database;
    this.index = database.index();
  }

  /** Reads only the segments whose extents were not stored: the last few, or all after salvage. */
  public static void load(RocksDatabase database) throws IOException, RocksDBException {
    new IndexLoader(database).load();
  }

  /**
   * Requires every unsettled record to be in the index. This notices a lost log before later ones.
   */
  public static void requireRecordsOf(Ledger ledger, RocksDatabase database)
      throws DamagedValueException {
    TableName table = ledger.table();
    if (table == null || database.has(ColumnFamily.format1(table))) {
      return;
    }
    List<Extent> extents = new ArrayList<>(database.index().of(table));
    extents.sort(Comparator.comparingLong(Extent::first));
    long next = 1;
    long missing = 0;
    for (Extent extent : extents) {
      missing += ledger.unsettled(next, extent.first() - 1);
      next = Math.max(next, extent.last() + 1);
    }
    missing += ledger.unsettled(next, ledger.lastSequence());
    if (missing > 0) {
      throw new DamagedValueException(missing + " records of " + table + " are missing");
    }
  }

  private void load() throws IOException, RocksDBException {
    database.scanPrefix(
        StoreKeys.segments(),
        value -> {
          StoredSegment segment = StoredSegment.decode(value);
          index.add(segment.number(), segment.extents(), true);
          index.skipPast(segment.number());
          return stored.add(segment.number());
        });
    database
        .listedFiles(ColumnFamily.RECORDS)
        .forEach(file -> index.skipPast(StoreKeys.number(file.largestKey())));
    for (SegmentFiles files : SegmentFiles.of(database)) {
      for (long segment = files.first(); segment <= files.last(); segment++) {
        present.add(segment);
        if (!stored.contains(segment)) {
          read(segment);
        }
      }
    }
    for (long segment = nextInLog(database.lastFlushedSegment());
        segment > 0;
        segment = nextInLog(segment)) {
      present.add(segment);
      index.skipPast(segment);
      index.markUnflushed(segment);
      if (!stored.contains(segment)) {
        read(segment);
      }
    }
    stored.stream()
        .filter(segment -> !present.contains(segment))
        .forEach(segment -> index.remove(segment, segment));
  }

  /** The first segment after one that has a run, or 0. */
  private long nextInLog(long after) throws IOException, RocksDBException {
    AtomicLong found = new AtomicLong();
    database.scan(
        ColumnFamily.RECORDS,
        StoreKeys.number(after + 1),
        StoreKeys.number(SegmentIndex.FIRST_REWRITTEN),
        value -> {
          found.set(new RunReader(value).segment());
          return false;
        });
    return found.get();
  }

  private void read(long segment) throws IOException, RocksDBException {
    ExtentBuilder extents = new ExtentBuilder(segment);
    database.scan(
        ColumnFamily.RECORDS,
        StoreKeys.number(segment),
        StoreKeys.endOfSegment(segment),
        value -> {
          RunReader run = new RunReader(value);
          return run.read(
              1,
              new RunReader.Visitor() {
                @Override
                public boolean stored(QueuedRecord record) {
                  Routing routing = record.envelope().routing();
                  long bytes = record.payload().length + 1L;
                  extents.add(run.table(), record.sequence(), 1, bytes, routing);
                  return true;
                }

                @Override
                public boolean freed(long first, long last) {
                  extents.add(run.table(), first, last - first + 1, 0, Recipients.NOBODY);
                  return true;
                }
              });
        });
    index.add(segment, extents.build(), false);
  }
}
