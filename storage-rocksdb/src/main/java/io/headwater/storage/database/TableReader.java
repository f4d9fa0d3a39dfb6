package io.headwater.storage.database;

import io.headwater.core.model.TableName;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.Extent;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.ledger.Ledgers;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import org.rocksdb.RocksDBException;

/** Reads one table's records in order, from whichever segments hold them. Used once. */
public final class TableReader {
  private final RocksDatabase database;
  private final Ledgers ledgers;
  private final TableName table;
  private final RunReader.Visitor visitor;
  private long next;
  private boolean wantsMore = true;

  public TableReader(
      RocksDatabase database, Ledgers ledgers, TableName table, RunReader.Visitor visitor) {
    this.database = database;
    this.ledgers = ledgers;
    this.table = table;
    this.visitor = visitor;
  }

  /** Reads from a sequence on, until the visitor stops. Trimmed records leave a gap. */
  public void read(long fromSequence) throws IOException, RocksDBException {
    next = fromSequence;
    Lock lock = database.index().readLock();
    lock.lock();
    try {
      readExtents();
    } finally {
      lock.unlock();
    }
  }

  private void readExtents() throws IOException, RocksDBException {
    while (wantsMore) {
      Extent extent = database.index().find(table, next);
      boolean isOpen = extent.last() == Long.MAX_VALUE;
      if ((isOpen || extent.first() > next)
          && readFormat1(isOpen ? Long.MAX_VALUE : extent.first())) {
        continue;
      }
      next = Math.max(next, extent.first());
      database.scan(
          ColumnFamily.RECORDS,
          StoreKeys.run(extent.segment(), table, next),
          StoreKeys.run(extent.segment(), table, Long.MAX_VALUE),
          value -> {
            RunReader run = new RunReader(value);
            // Stop at a gap: another segment may hold the records before this run.
            return (isOpen || run.range().first() <= next) && take(run);
          });
      if (isOpen) {
        return;
      }
      if (wantsMore && next <= extent.last()) {
        if (ledgers.get(table).unsettled(next, extent.last()) > 0) {
          throw new DamagedValueException("record " + next + " of " + table + " is missing");
        }
        next = extent.last() + 1;
      }
    }
  }

  /** Reads the unmigrated records before a sequence. Returns whether there were any. */
  private boolean readFormat1(long beforeSequence) throws IOException, RocksDBException {
    long start = next;
    Ledger ledger = ledgers.get(table);
    if (database.has(ColumnFamily.format1(table)) && !ledger.isDrained()) {
      database.scan(
          ColumnFamily.format1(table),
          // Start at the floor: the files below it may have been deleted on a full disk.
          StoreKeys.number(Math.max(next, ledger.floor())),
          StoreKeys.end(),
          value -> {
            RunReader run = new RunReader(value);
            return run.range().first() < beforeSequence && take(run);
          });
    }
    return next > start;
  }

  private boolean take(RunReader run) {
    wantsMore = run.read(next, visitor);
    next = run.range().last() + 1;
    return wantsMore;
  }
}
