package io.headwater.storage.database;

import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** The one call that makes a batch durable. Tests wrap it, to hold or fail a sync. */
@FunctionalInterface
public interface BatchSyncer {
  BatchSyncer REAL =
      (rocks, batch) -> {
        try (WriteOptions synced = new WriteOptions().setSync(true)) {
          rocks.write(synced, batch);
        }
      };

  void writeAndSync(RocksDB rocks, WriteBatch batch) throws RocksDBException;
}
