package io.headwater.local.recovery;

import io.headwater.core.disk.DurableFiles;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.headwater.local.limits.DiskBudget;
import io.headwater.local.limits.RowAges;
import io.headwater.local.limits.RowCountFile;
import io.headwater.local.recovery.CatalogCopy.Finding;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbErrors;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.table.CatalogTable;
import io.headwater.local.table.ProgressTable;
import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Mends the closed database, and reports an incident once it is open again and its rows can be
 * counted. The writer's thread owns it.
 */
public final class DatabaseRecovery {
  private static final int MAX_NAMED_TABLES = 8;

  private final DatabaseFile database;
  private final CatalogCopy catalog;
  private final RowCountFile rowCount;
  private final DamagedFiles damaged;
  private final LocalIncidentLog incidents;

  /** The damage that was found and is not reported yet. */
  private final Set<String> findings = new LinkedHashSet<>();

  private Map<String, Long> lostByTable = Map.of();
  private boolean lostUncounted;
  private boolean keptFiles;
  private boolean changedByOthers;

  public DatabaseRecovery(DatabaseFile database, CatalogCopy catalog, LocalIncidentLog incidents) {
    this.database = database;
    this.catalog = catalog;
    this.rowCount = new RowCountFile(database.directory());
    this.damaged = new DamagedFiles(database.directory());
    this.incidents = incidents;
  }

  /** Mends the headers, the metadata and the log, which DuckDB needs in order to open the file. */
  public void mendBeforeOpening() throws IOException {
    catalog.close();
    DatabaseRebuild.finish(database);
    changedByOthers = false;
    if (!database.exists()) {
      return;
    }
    // Sync first: a kill can leave an unsynced commit, whose rows will count as stored.
    DurableFiles.sync(database.file());
    for (Path log : database.logs()) {
      DurableFiles.sync(log);
    }
    try (FileLock lock = catalog.tryLock()) {
      if (lock == null) {
        return;
      }
      Finding finding = catalog.restore();
      changedByOthers = finding == Finding.CHANGED;
      if (finding == Finding.RESTORED) {
        findings.add("a header or metadata block was damaged, and is restored from its copy");
      }
      mendLog(finding == Finding.INTACT || finding == Finding.RESTORED);
    }
  }

  /**
   * Replaces the file with one of its readable rows.
   *
   * @return false if the disk has no room for that
   */
  public boolean salvage(String damage, DiskBudget budget) throws IOException, SQLException {
    mendBeforeOpening();
    if (!database.exists()) {
      return true;
    }
    boolean readable = opens(database.file()) || opensWithoutLogs();
    if (readable && !makeRoom(budget)) {
      return false;
    }
    DatabaseRebuild rebuild = new DatabaseRebuild(database, budget.logLimit());
    if (readable) {
      rebuild.copyReadable();
    }
    List<Path> files = new ArrayList<>(database.logs());
    files.add(database.file());
    damaged.keep(files, !readable || rebuild.lostUnknown());
    keptFiles = true;
    findings.add(Text.shorten(damage, 300));
    lostByTable = rebuild.lost();
    lostUncounted |= !readable || rebuild.lostUnknown();
    catalog.discard();
    if (readable) {
      rebuild.swap();
    } else {
      database.deleteLogs();
      Files.delete(database.file());
    }
    return true;
  }

  public void reportNoRoom(String damage) {
    String summary =
        "The local database is damaged: %s. Queries that read that part fail until the disk has %s"
            + " free for a copy of the rest, which is then made without a command.";
    incidents.add(
        0, true, summary.formatted(Text.shorten(damage, 300), Sizes.format(database.fileBytes())));
  }

  /** Counts the open database's rows, and reports what was found and what is missing. */
  public void countAndReport(DuckDbSession session, RowAges ages) throws IOException, SQLException {
    Map<String, Long> counts = new HashMap<>();
    for (CatalogTable table : CatalogTable.ofRecords(session)) {
      counts.put(table.key(), table.count(session));
    }
    long rows = sum(counts);
    long expected = rowCount.read();
    boolean counted = expected != RowCountFile.UNKNOWN;
    // Another DuckDB client may delete rows while the gateway is stopped.
    long missing = changedByOthers && findings.isEmpty() ? 0 : expected - rows;
    long lost = Math.max(missing, sum(lostByTable));
    ages.reconcile(counts, lost);
    if (lost > 0 && findings.isEmpty()) {
      findings.add("its file or its log was cut short or removed");
    }
    if (!findings.isEmpty()) {
      incidents.add(lost, lostUncounted && !counted, summary(lost, lostUncounted && !counted));
      findings.clear();
      lostByTable = Map.of();
      lostUncounted = false;
      keptFiles = false;
    }
    if (counted && expected > rows) {
      if (changedByOthers) {
        ProgressTable.forgetAll(session);
        session.execute("CHECKPOINT");
      }
      rowCount.lower(rows);
    }
  }

  private void mendLog(boolean isOurs) throws IOException {
    WalRepair repair =
        new WalRepair(database.log(), isOurs && !Files.exists(database.mixedLogMarker()));
    if (repair.damagedAt() < 0) {
      repair.dropUnwrittenTail();
      return;
    }
    Path repaired = database.directory().resolve("repaired.wal");
    try {
      repair.writeTo(repaired);
      damaged.keep(List.of(database.log()), false);
      DurableFiles.rename(repaired, database.log());
    } finally {
      Files.deleteIfExists(repaired);
    }
    findings.add("its log was damaged at byte " + repair.damagedAt());
    lostUncounted = true;
    keptFiles = true;
  }

  /** Sets the logs aside if the file opens without them, and returns whether it does. */
  private boolean opensWithoutLogs() throws IOException, SQLException {
    if (database.logs().isEmpty()) {
      return false;
    }
    // DuckDB finds a file's logs by its name.
    Path alias = database.directory().resolve("without-logs.duckdb");
    Files.deleteIfExists(alias);
    try {
      if (!opens(Files.createLink(alias, database.file()))) {
        return false;
      }
    } catch (IOException | UnsupportedOperationException noLinks) {
      return false;
    } finally {
      Files.deleteIfExists(alias);
    }
    damaged.keep(database.logs(), true);
    database.deleteLogs();
    lostUncounted = true;
    return true;
  }

  private boolean opens(Path file) throws SQLException {
    try (DuckDbSession session = database.scratch()) {
      session.attach(file, "old (READ_ONLY)");
      return true;
    } catch (SQLException e) {
      if (DuckDbErrors.isDamage(e)) {
        return false;
      }
      throw e;
    }
  }

  private boolean makeRoom(DiskBudget budget) throws IOException {
    long known = budget.usedBytes() > 0 ? budget.usedBytes() : database.fileBytes();
    long needed = known + known / 32 + database.logBytes() + Sizes.MB / 2;
    while (budget.freeBytes() < needed) {
      if (!damaged.deleteOldest(false)) {
        return false;
      }
    }
    return true;
  }

  private String summary(long lost, boolean moreMayBeMissing) {
    String tables =
        lostByTable.entrySet().stream()
            .limit(MAX_NAMED_TABLES)
            .map(table -> table.getValue() + " of " + table.getKey())
            .collect(Collectors.joining(", ", " (", ")"));
    return "The local database was damaged, and all that was readable is saved: "
        + String.join("; ", findings)
        + ". "
        + (lost == 0 ? "No row is known to be lost" : "It lost " + lost + " rows")
        + (lostByTable.isEmpty() ? "" : tables)
        + "."
        + (moreMayBeMissing ? " An unknown number of rows may be missing." : "")
        + (keptFiles
            ? " The damaged files are in " + damaged.directory() + " while there is room for them."
            : "");
  }

  private static long sum(Map<String, Long> counts) {
    return counts.values().stream().mapToLong(count -> count).sum();
  }
}
