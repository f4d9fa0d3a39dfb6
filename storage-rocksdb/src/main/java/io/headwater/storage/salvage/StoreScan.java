package io.headwater.storage.salvage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.shape.Shaper;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.LastCommitMarker;
import io.headwater.storage.format.RunReader;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.StoredState;
import io.headwater.storage.format.ValueFrame;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.rocksfile.FileEntry;
import io.headwater.storage.rocksfile.Manifest;
import io.headwater.storage.rocksfile.Manifest.LiveFile;
import io.headwater.storage.rocksfile.Manifest.ReusedFile;
import io.headwater.storage.rocksfile.SstFile;
import io.headwater.storage.rocksfile.WalReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One reading of all of a database's files, without RocksDB's help and with no change to them. It
 * keeps ledgers and ranges of sequences, never records.
 */
public final class StoreScan {
  private final Map<TableName, ReadableRanges> tables = new TreeMap<>();
  private final Map<String, Versioned> ledgers = new TreeMap<>();
  private final List<ReusedFile> reusable = new ArrayList<>();
  private final Map<String, Integer> damagedFilesByFamily = new HashMap<>();
  private final Map<String, byte[]> routes = new HashMap<>();
  private final Map<String, Long> routeVersions = new HashMap<>();
  private final PreOpenCheck check;
  private long bytes;
  private long values;
  private long damagedValues;

  private record Versioned(Ledger ledger, long version) {
    /** Orders by the ledgers' own progress first, since a damaged file's versions may be wrong. */
    static final Comparator<Versioned> AGE =
        Comparator.<Versioned>comparingLong(found -> found.ledger().lastSequence())
            .thenComparingLong(found -> found.ledger().floor())
            .thenComparingLong(Versioned::version);
  }

  /** {@code remembered} are the durable ledgers that a running store still has in memory. */
  public StoreScan(
      Path database, Collection<Ledger> remembered, StoreReport.ProgressListener listener)
      throws IOException {
    check = new PreOpenCheck(database, log -> entry -> take(log, entry));
    readSsts(listener);
    Path reserveLog = check.reserveLog().file();
    read(reserveLog, entry -> take(reserveLog, entry));
    remembered.forEach(ledger -> offer(ledger, Long.MAX_VALUE));
    for (Ledger ledger : ledgers()) {
      TableName table = ledger.table();
      if (table != null) {
        tables.computeIfAbsent(table, ReadableRanges::new).setLedger(ledger);
      }
    }
  }

  /** Reads one of the files again. */
  void read(Path file, FileEntry.Sink sink) throws IOException {
    if (file.equals(check.reserveLog().file())) {
      for (FileEntry entry : check.reserveLog().entries()) {
        sink.accept(entry);
      }
    } else if (check.logs().contains(file)) {
      new WalReader().read(file, check.syncedVersionIn(file), sink);
    } else {
      SstFile.read(file, sink);
    }
  }

  PreOpenCheck check() {
    return check;
  }

  Collection<ReadableRanges> tables() {
    return tables.values();
  }

  /** The newest readable ledger of each table. */
  List<Ledger> ledgers() {
    return ledgers.values().stream().map(Versioned::ledger).toList();
  }

  /** The newest readable definition of each route and lookup table. */
  Map<String, byte[]> routes() {
    return routes;
  }

  /** The sound files of records or dead letters that delete nothing. */
  List<ReusedFile> reusable() {
    return reusable;
  }

  /** Whether ledgers may be lost, and with them the knowledge of the newest records. */
  boolean moreMayBeMissing() {
    WalReader wal = check.wal();
    LastCommitMarker lastCommit = check.lastCommit();
    long records = ledgers().stream().mapToLong(Ledger::lastSequence).sum();
    long digest = ledgers().stream().mapToLong(Ledger::digest).sum();
    if (wal.isTailDamaged() || check.isEndLost() || records < lastCommit.records()) {
      return true;
    }
    boolean vouchedFor =
        digest == lastCommit.digest() && wal.lastCommitVersion() <= lastCommit.version();
    return !vouchedFor
        && (!wal.damaged().isEmpty()
            || (wal.hasGapBetweenFiles() && !check.problems().isEmpty())
            || damagedFilesByFamily.containsKey(ColumnFamily.META)
            || damagedFilesByFamily.containsKey(""));
  }

  /** {@code otherProblems} are those outside the database's own files. */
  public StoreReport report(List<String> otherProblems) {
    List<StoreReport.Table> rows = new ArrayList<>();
    for (ReadableRanges table : tables.values()) {
      SequenceSet missing = table.missing();
      long readable = table.waiting().size() - missing.size();
      rows.add(
          new StoreReport.Table(
              table.table(), readable, missing.size(), missing.ranges(), damagedFilesOf(table)));
    }
    long damaged = damagedValues + check.wal().damagedValues();
    int files = check.logs().size() + check.ssts().size();
    List<String> problems =
        Stream.concat(check.describe().stream(), otherProblems.stream()).toList();
    return new StoreReport(
        files, bytes, values + damaged, damaged, List.copyOf(rows), problems, moreMayBeMissing());
  }

  /** Counts a table's damaged files. Tables share files, so one with losses counts them all. */
  private int damagedFilesOf(ReadableRanges table) {
    long readableInDamaged =
        table.stretches().stream()
            .map(ReadableRanges.Stretch::file)
            .filter(file -> check.problems().containsKey(file) && !check.logs().contains(file))
            .distinct()
            .count();
    int ofItsFamilies =
        damagedFilesByFamily.getOrDefault(ColumnFamily.RECORDS, 0)
            + damagedFilesByFamily.getOrDefault(ColumnFamily.format1(table.table()), 0);
    return table.missing().size() > 0 ? ofItsFamilies : (int) readableInDamaged;
  }

  private void readSsts(StoreReport.ProgressListener listener) throws IOException {
    for (Path log : check.logs()) {
      bytes += Files.size(log);
    }
    long total = bytes;
    for (Path sst : check.ssts().values()) {
      total += Files.size(sst);
    }
    listener.checked(bytes, total);
    Map<Path, String> families = new HashMap<>();
    for (Map.Entry<Long, Path> sst : check.ssts().entrySet()) {
      families.put(sst.getValue(), readSst(sst.getKey(), sst.getValue()));
      listener.checked(bytes, total);
    }
    Manifest manifest = check.manifest();
    if (manifest != null) {
      manifest.files().forEach((number, live) -> families.put(check.sst(number), live.family()));
    }
    families.keySet().retainAll(check.problems().keySet());
    families.values().forEach(family -> damagedFilesByFamily.merge(family, 1, Integer::sum));
  }

  /** Returns the file's family, or an empty name if nothing in it is readable. */
  private String readSst(long number, Path file) throws IOException {
    FileBounds bounds = new FileBounds();
    FileEntry.Sink sink =
        entry -> {
          bounds.add(entry);
          take(file, entry);
        };
    SstFile sst = SstFile.read(file, sink);
    long size = Files.size(file);
    bytes += size;
    damagedValues += sst.damagedValues();
    if (!sst.isSound()) {
      check.problems().putIfAbsent(file, "is damaged");
    } else if (bounds.first != null
        && bounds.last != null
        && !bounds.deletes
        && !sst.hasRangeDeletes()
        && !bounds.family.equals(ColumnFamily.META)) {
      LiveFile live = new LiveFile(number, bounds.family, size, bounds.newestVersion);
      reusable.add(new ReusedFile(live, bounds.first, bounds.last));
    }
    return bounds.family;
  }

  private void take(Path file, FileEntry entry) throws DamagedValueException {
    byte[] value = entry.value();
    if (value == null) {
      offerDefinition(entry.key(), entry.version(), null);
      return;
    }
    values++;
    RunReader run = entry.run();
    if (run != null) {
      tables.computeIfAbsent(run.table(), ReadableRanges::new).add(file, run.range());
    } else if (entry.kind() == ValueFrame.LEDGER) {
      offer(Ledger.decode(value), entry.version());
    } else if (entry.kind() == ValueFrame.STATE) {
      StoredState state = StoredState.decode(value);
      offerDefinition(
          StoreKeys.state(state.namespace(), state.key()), entry.version(), state.value());
    }
  }

  /** Keeps the newest version of a route or a lookup table. A null value is its deletion. */
  private void offerDefinition(byte[] key, long version, byte @Nullable [] value) {
    String text = new String(key, UTF_8);
    Shaper.DEFINITION_PREFIXES.forEach(
        (namespace, prefix) -> {
          String start = new String(StoreKeys.state(namespace, ""), UTF_8);
          if (text.startsWith(start)) {
            String name = prefix + text.substring(start.length());
            if (routeVersions.merge(name, version, Math::max) == version) {
              routes.compute(name, (same, older) -> value);
            }
          }
        });
  }

  private void offer(Ledger ledger, long version) {
    ledgers.merge(
        StoreKeys.nameOrEmpty(ledger.table()),
        new Versioned(ledger, version),
        (held, offered) -> Versioned.AGE.compare(offered, held) >= 0 ? offered : held);
  }

  /** Collects what a new manifest must say of a file: its family, key range and newest version. */
  private static final class FileBounds {
    String family = "";
    @Nullable FileEntry first;
    @Nullable FileEntry last;
    long newestVersion;
    boolean deletes;

    void add(FileEntry entry) throws DamagedValueException {
      last = new FileEntry(entry.kind(), entry.key(), entry.version(), null);
      if (first == null) {
        first = last;
        family = entry.family();
      }
      newestVersion = Math.max(newestVersion, entry.version());
      deletes |= entry.value() == null;
    }
  }
}
