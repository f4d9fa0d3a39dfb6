package io.headwater.storage.database;

import io.headwater.core.model.TableName;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.StoredSegment;
import io.headwater.storage.ledger.Ledger;
import java.io.IOException;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.RocksDBException;

/** Fills the index of a database that was just opened, and checks it against the ledgers. */
public final class IndexLoader {
  private IndexLoader() {}

  /** Reads only the segments whose extents were not stored: the last few, or all after salvage. */
  public static void load(RocksDatabase database, Collection<Ledger> ledgers)
      throws IOException, RocksDBException {
    SegmentIndex index = database.index();
    Set<Long> stored = new TreeSet<>();
    database.scanPrefix(
        StoreKeys.segments(),
        value -> {
          StoredSegment segment = StoredSegment.decode(value);
          index.add(segment.number(), segment.extents(), true);
          index.skipPast(segment.number());
          return stored.add(segment.number());
        });
    for (LiveFileMetaData file : database.listedFiles(ColumnFamily.RECORDS)) {
      index.skipPast(StoreKeys.number(file.largestKey()));
    }
    Set<Long> present = new LinkedHashSet<>();
    for (SegmentFiles files : SegmentFiles.of(database)) {
      LongStream.rangeClosed(files.first(), files.last()).forEach(present::add);
    }
    for (long segment = nextInLog(database, database.lastFlushedSegment());
        segment > 0;
        segment = nextInLog(database, segment)) {
      present.add(segment);
      index.skipPast(segment);
      index.markUnflushed(segment);
    }
    for (long segment : present) {
      if (!stored.remove(segment)) {
        index.add(segment, readExtents(database, segment), false);
      }
    }
    stored.forEach(gone -> index.remove(gone, gone));
    for (Ledger ledger : ledgers) {
      requireRecordsOf(ledger, database);
    }
  }

  /** Requires each unsettled record to be in the index. This notices the loss of an older log. */
  private static void requireRecordsOf(Ledger ledger, RocksDatabase database)
      throws DamagedValueException {
    TableName table = ledger.table();
    if (table == null || database.has(ColumnFamily.format1(table))) {
      return;
    }
    List<Extent> extents = database.index().of(table);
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

  /** The first segment after {@code after} that has a run, or 0 if there is none. */
  private static long nextInLog(RocksDatabase database, long after)
      throws IOException, RocksDBException {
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

  private static List<Extent> readExtents(RocksDatabase database, long segment)
      throws IOException, RocksDBException {
    ExtentBuilder extents = new ExtentBuilder(segment);
    database.scan(
        ColumnFamily.RECORDS,
        StoreKeys.number(segment),
        StoreKeys.endOfSegment(segment),
        value -> {
          RunReader run = new RunReader(value);
          return run.read(1, extents.visitorFor(run.table()));
        });
    return extents.build();
  }
}
