package io.headwater.storage.commit;

import io.headwater.storage.database.BatchSyncer;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.ledger.DestinationSlots;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.ledger.Ledgers;
import java.io.IOException;
import java.util.List;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Reads and rewrites all of a database's ledgers at once. */
final class StoredLedgers {
  private StoredLedgers() {}

  /** The database's ledgers, with accounts for these slots. */
  static Ledgers read(RocksDatabase database, DestinationSlots slots, int maxTables)
      throws IOException, RocksDBException {
    Ledgers found = new Ledgers(maxTables);
    database.scanPrefix(
        StoreKeys.ledgers(),
        value -> {
          Ledger stored = Ledger.decode(value);
          Ledger ledger = slots.all().isEmpty() ? stored : stored.draft(slots.of(stored.table()));
          found.publish(List.of(ledger), List.of());
          return true;
        });
    return found;
  }

  /** Stores the slots, and gives every ledger an account for each of its own and for no other. */
  static void writeSlots(RocksDatabase database, DestinationSlots slots)
      throws IOException, RocksDBException {
    try (WriteBatch batch = new WriteBatch()) {
      batch.put(StoreKeys.destinations(), slots.encode());
      database.scanPrefix(
          StoreKeys.ledgers(),
          value -> {
            Ledger ledger = Ledger.decode(value);
            Ledger draft = ledger.draft(slots.of(ledger.table()));
            batch.put(StoreKeys.ledger(ledger.table()), draft.encode());
            return true;
          });
      database.write(batch, BatchSyncer.REAL);
    }
  }
}
