package io.headwater.storage.trim;

import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.ledger.Ledgers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves format 1's records, which had a column family for each table, into segments. Reads find
 * them in either place, so it runs in the background, needs room for only one file at a time, and
 * can be cut off anywhere.
 */
record Format1Migration(Ledgers ledgers) {
  private static final Logger LOG = LoggerFactory.getLogger(Format1Migration.class);
  private static final long STEP_BYTES = 2L * Sizes.MB;

  /** The files that hold only delivered records. */
  List<LiveFileMetaData> unneededFiles(RocksDatabase database) {
    List<TableName> tables = database.format1Tables();
    Map<String, List<LiveFileMetaData>> files = tables.isEmpty() ? Map.of() : database.files();
    return tables.stream()
        .flatMap(
            table ->
                files.getOrDefault(ColumnFamily.format1(table), List.of()).stream()
                    .filter(file -> RocksDatabase.isAtRest(file) && isDelivered(table, file)))
        .toList();
  }

  /** Copies one piece, and returns false if there is none to copy for now. */
  boolean moveSome(RocksDatabase database, long roomBytes) throws IOException, RocksDBException {
    List<TableName> tables = database.format1Tables();
    Map<String, List<LiveFileMetaData>> byFamily = tables.isEmpty() ? Map.of() : database.files();
    boolean hasMoved = false;
    for (TableName table : tables) {
      String family = ColumnFamily.format1(table);
      List<LiveFileMetaData> files = byFamily.getOrDefault(family, List.of());
      Ledger ledger = ledgers.get(table);
      boolean areAtRest = files.stream().allMatch(RocksDatabase::isAtRest);
      if (!ledger.isDrained() && !files.isEmpty() && areAtRest) {
        if (isDelivered(table, files.get(0))) {
          database.deleteFiles(
              family, List.of(StoreKeys.number(0), StoreKeys.number(ledger.floor() - 1)));
        }
        hasMoved = hasMoved || moveNewest(database, table, files, roomBytes);
      }
    }
    return hasMoved;
  }

  /** Drops the emptied families, and says whether there were any. No commit may run meanwhile. */
  boolean dropFinished(RocksDatabase database) throws RocksDBException {
    List<TableName> tables = database.format1Tables();
    List<TableName> inLog = database.format1TablesInLog();
    Set<String> withFiles = database.files().keySet();
    List<String> finished = new ArrayList<>();
    for (TableName table : tables) {
      String family = ColumnFamily.format1(table);
      if (ledgers.get(table).isDrained()
          || !(inLog.contains(table) || withFiles.contains(family))) {
        finished.add(family);
      }
    }
    if (finished.isEmpty()) {
      return false;
    }
    database.drop(finished);
    if (finished.size() == tables.size()) {
      LOG.info("The migration from store format 1 is complete");
    }
    return true;
  }

  /** Moves a table's newest files into a segment. The oldest may be delivered before their turn. */
  private boolean moveNewest(
      RocksDatabase database, TableName table, List<LiveFileMetaData> files, long roomBytes)
      throws IOException, RocksDBException {
    int from = files.size() - 1;
    long bytes = files.get(from).size();
    while (from > 0 && bytes + files.get(from - 1).size() <= Math.min(STEP_BYTES, roomBytes)) {
      bytes += files.get(--from).size();
    }
    if (bytes > roomBytes) {
      return false;
    }
    byte[] first = files.get(from).smallestKey();
    byte[] last = files.get(files.size() - 1).largestKey();
    try (SegmentWriter writer = new SegmentWriter(database, ledgers)) {
      writer.copyFormat1(table, first, StoreKeys.endOf(last));
      writer.finish();
    }
    database.deleteFiles(ColumnFamily.format1(table), List.of(first, last));
    return true;
  }

  /** Whether all of a file's records are delivered. A run's key is its last sequence. */
  private boolean isDelivered(TableName table, LiveFileMetaData file) {
    return StoreKeys.number(file.largestKey()) < ledgers.get(table).floor();
  }
}
