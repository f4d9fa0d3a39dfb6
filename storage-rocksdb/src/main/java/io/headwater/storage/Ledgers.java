package io.headwater.storage;

import io.headwater.core.model.TableName;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** The durable ledgers, as of the last commit. The writer publishes; any thread reads. */
final class Ledgers {
  private final Map<String, Ledger> byTable = new ConcurrentHashMap<>();

  static List<Ledger> readAll(Database database) throws IOException, RocksDBException {
    List<Ledger> ledgers = new ArrayList<>();
    database.scanPrefix(Keys.LEDGERS, value -> ledgers.add(Ledger.decode(value)));
    return ledgers;
  }

  Ledger get(@Nullable TableName table) {
    Ledger ledger = byTable.get(Keys.nameOrEmpty(table));
    return ledger == null ? new Ledger(table) : ledger;
  }

  Collection<Ledger> all() {
    return byTable.values();
  }

  void publish(Ledger ledger) {
    byTable.put(Keys.nameOrEmpty(ledger.table()), ledger);
  }
}
