package io.headwater.storage;

import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import org.rocksdb.RocksDBException;

/** Reads one table's records in order, from whichever segments hold them. Used once. */
final class TableReader {
  private final Database database;
  private final Ledgers ledgers;
  private final TableName table;
  private final RunReader.Visitor visitor;
  private long next;
  private boolean wantsMore = true;

  private TableReader(
      Database database, Ledgers ledgers, TableName table, long from, RunReader.Visitor visitor) {
    this.database = database;
    this.ledgers = ledgers;
    this.table = table;
    this.next = from;
    this.visitor = visitor;
  }

  /** Reads from a sequence on, until the visitor has enough. What was trimmed leaves a gap. */
  static void read(
      Database database, Ledgers ledgers, TableName table, long from, RunReader.Visitor visitor)
      throws IOException, RocksDBException {
    Lock lock = database.index().readLock();
    lock.lock();
    try {
      new TableReader(database, ledgers, table, from, visitor).read();
    } finally {
      lock.unlock();
    }
  }

  private void read() throws IOException, RocksDBException {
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
          Keys.run(extent.segment(), table, next),
          Keys.run(extent.segment(), table, Long.MAX_VALUE),
          value -> {
            RunReader run = new RunReader(value);
            // Another segment may hold what lies before this run.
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

  /** Reads what is not yet migrated, up to a sequence. Returns whether there was any. */
  private boolean readFormat1(long beforeSequence) throws IOException, RocksDBException {
    long start = next;
    Ledger ledger = ledgers.get(table);
    if (database.has(ColumnFamily.format1(table)) && !ledger.isDrained()) {
      database.scan(
          ColumnFamily.format1(table),
          // Below the floor, a full disk may have had the files deleted.
          Keys.number(Math.max(next, ledger.floor())),
          Keys.END,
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
