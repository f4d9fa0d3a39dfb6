package io.headwater.storage.salvage;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceSet;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.RocksOptions;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.ValueFrame;
import io.headwater.storage.rocksfile.FileEntry;
import io.headwater.storage.rocksfile.Manifest;
import io.headwater.storage.rocksfile.Manifest.ReusedFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteOptions;

/** Makes a new database from all that a {@link StoreScan} could read. The old one is untouched. */
final class DatabaseRebuilder {
  /** A temporary family with the newest version of each key that can be overwritten or deleted. */
  private static final String VERSIONS = "salvage";

  private final StoreScan scan;
  private final RocksDatabase database;
  private final ColumnFamilyHandle versions;
  private final WriteOptions unlogged;
  private final Map<TableName, SequenceSet> waiting;

  private DatabaseRebuilder(StoreScan scan, RocksDatabase database, WriteOptions unlogged)
      throws RocksDBException {
    this.scan = scan;
    this.database = database;
    this.versions = database.familyOrCreate(VERSIONS);
    this.unlogged = unlogged;
    this.waiting =
        scan.tables().stream()
            .collect(Collectors.toMap(ReadableRanges::table, ReadableRanges::waiting));
  }

  /** Links sound files of the backlog into an empty directory, and copies the rest. */
  static RocksDatabase into(Path directory, StoreScan scan, Supplier<RocksOptions> options)
      throws IOException, RocksDBException {
    List<ReusedFile> reused = choose(scan);
    Map<Path, String> linked = new HashMap<>();
    for (ReusedFile file : reused) {
      Path old = scan.check().sst(file.file().number());
      Files.createLink(directory.resolve(old.getFileName()), old);
      linked.put(old, file.file().family());
    }
    Manifest.create(directory, reused, RocksOptions.LEVELS - 1);
    RocksDatabase database = RocksDatabase.open(directory, options.get(), null);
    try (WriteOptions unlogged = new WriteOptions().setDisableWAL(true)) {
      new DatabaseRebuilder(scan, database, unlogged).fill(linked);
      database.drop(List.of(VERSIONS));
      return database;
    } catch (IOException | RocksDBException | RuntimeException e) {
      database.close();
      throw e;
    }
  }

  /** The files that can be used as they are: not yet delivered, and with no overlap. */
  private static List<ReusedFile> choose(StoreScan scan) {
    Set<Path> waitedFor = new HashSet<>();
    for (ReadableRanges table : scan.tables()) {
      SequenceSet waiting = table.waiting();
      table.stretches().stream()
          .filter(one -> waiting.overlaps(one.range()))
          .forEach(stretch -> waitedFor.add(stretch.file()));
    }
    List<ReusedFile> candidates = new ArrayList<>(scan.reusable());
    candidates.sort(Comparator.comparing(file -> file.first().key(), Arrays::compareUnsigned));
    Map<String, byte[]> reached = new HashMap<>();
    List<ReusedFile> chosen = new ArrayList<>();
    for (ReusedFile file : candidates) {
      String family = file.file().family();
      if (Arrays.compareUnsigned(file.first().key(), reached.getOrDefault(family, new byte[0])) > 0
          && (family.equals(ColumnFamily.DEAD_LETTERS)
              || waitedFor.contains(scan.check().sst(file.file().number())))) {
        chosen.add(file);
        reached.put(family, file.last().key());
      }
    }
    return chosen;
  }

  private void fill(Map<Path, String> linked) throws IOException, RocksDBException {
    for (Map.Entry<Path, String> file : linked.entrySet()) {
      if (file.getValue().equals(ColumnFamily.DEAD_LETTERS)) {
        scan.read(file.getKey(), entry -> copy(entry, true));
      }
    }
    for (Path file : scan.check().ssts().values()) {
      if (!linked.containsKey(file)) {
        scan.read(file, entry -> copy(entry, false));
        // Flush per file: one that spanned the backlog would make RocksDB rewrite all between.
        database.flush();
      }
    }
    for (Path log : scan.check().logs()) {
      scan.read(log, entry -> copy(entry, false));
      database.flush();
    }
    scan.read(scan.check().reserveLog().file(), entry -> copy(entry, false));
  }

  private void copy(FileEntry entry, boolean isInPlace) throws IOException {
    try {
      if (isWanted(entry) && !isInPlace) {
        ColumnFamilyHandle family = database.familyOrCreate(entry.family());
        byte[] value = entry.value();
        if (value == null) {
          database.rocks().delete(family, unlogged, entry.key());
        } else {
          database.rocks().put(family, unlogged, entry.key(), value);
        }
      }
    } catch (RocksDBException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  private boolean isWanted(FileEntry entry) throws IOException, RocksDBException {
    RunReader run = entry.run();
    if (run != null) {
      return waiting.getOrDefault(run.table(), SequenceSet.EMPTY).overlaps(run.range());
    }
    // Ledgers and the segment index are worked out anew from the records.
    if (entry.kind() == ValueFrame.LEDGER || entry.kind() == ValueFrame.SEGMENT) {
      return false;
    }
    byte[] newest = database.rocks().get(versions, entry.key());
    if (newest != null && StoreKeys.number(newest) > entry.version()) {
      return false;
    }
    database.rocks().put(versions, unlogged, entry.key(), StoreKeys.number(entry.version()));
    return true;
  }
}
