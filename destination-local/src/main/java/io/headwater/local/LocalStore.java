package io.headwater.local;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream.RejectedRow;
import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.destination.database.LocalStatus;
import io.headwater.core.destination.type.DestinationContext.QueueView;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import io.headwater.local.limits.DiskBudget;
import io.headwater.local.limits.DiskReserve;
import io.headwater.local.limits.LimitEnforcer;
import io.headwater.local.limits.RowAges;
import io.headwater.local.limits.RowCountFile;
import io.headwater.local.query.QueryGate;
import io.headwater.local.recovery.CatalogCopy;
import io.headwater.local.recovery.DamagedFiles;
import io.headwater.local.recovery.DatabaseRebuild;
import io.headwater.local.recovery.DatabaseRecovery;
import io.headwater.local.recovery.LocalIncidentLog;
import io.headwater.local.sql.DatabaseFile;
import io.headwater.local.sql.DuckDbErrors;
import io.headwater.local.sql.DuckDbSession;
import io.headwater.local.write.BatchWriter;
import io.headwater.local.write.ParsedBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Orders all the work that changes the directory: opening, writing, trimming and salvage. The
 * writer's thread owns it; only {@link #status} and {@link #isOpen} are for others.
 */
final class LocalStore {
  private static final Logger LOG = LoggerFactory.getLogger(LocalStore.class);
  private static final long RETRY_SECONDS = 10;
  private static final long MAX_RETRY_SECONDS = 160;

  /** A larger file is not read through at the start, which would delay delivery. */
  private static final long MAX_CHECKED_BYTES = 32L * Sizes.MB;

  /** Work on the database and its files. */
  interface Work {
    void run() throws IOException, SQLException;
  }

  private final DatabaseFile database;
  private final QueryGate gate;
  private final BatchWriter writer;
  private final RowAges ages;
  private final RowCountFile rowCount;
  private final CatalogCopy catalog;
  private final DiskReserve reserve;
  private final DamagedFiles damaged;
  private final LocalIncidentLog incidents;
  private final DatabaseRecovery recovery;
  private final DiskBudget budget;
  private final LimitEnforcer enforcer;

  private volatile LocalStatus status = LocalStatus.EMPTY;
  private volatile boolean open;

  /** DuckDB's message about damage that is not salvaged yet. */
  private @Nullable String damage;

  private boolean damageReported;
  private boolean areFilesLoaded;
  private boolean areBlocksChecked;
  private long retryAt = Long.MIN_VALUE;
  private long retrySeconds = RETRY_SECONDS;

  LocalStore(
      DatabaseFile database,
      QueryGate gate,
      LocalLimits limits,
      QueueView queue,
      MachineClock clock) {
    Path directory = database.directory();
    this.database = database;
    this.gate = gate;
    this.writer = new BatchWriter(database, queue.progress());
    this.ages = new RowAges(directory, clock);
    this.rowCount = new RowCountFile(directory);
    this.catalog = new CatalogCopy(database.file());
    this.damaged = new DamagedFiles(directory);
    this.incidents = new LocalIncidentLog(directory, clock);
    this.recovery = new DatabaseRecovery(database, catalog, incidents);
    this.budget = new DiskBudget(database, queue, limits);
    this.reserve = new DiskReserve(directory, budget, ages);
    this.enforcer = new LimitEnforcer(database, budget, ages, reserve);
  }

  LocalStatus status() {
    return status;
  }

  boolean isOpen() {
    return open;
  }

  void setLimits(LocalLimits limits) {
    budget.setLimits(limits);
    retryAt = Long.MIN_VALUE;
    enforcer.limitsChanged();
    try {
      if (open) {
        setCheckpoints();
      }
    } catch (SQLException e) {
      recover(e);
    }
  }

  /** Opens the database, and salvages it if it must. */
  void open() throws IOException, SQLException {
    if (open) {
      return;
    }
    try {
      withReserve(this::connect);
    } catch (SQLException e) {
      if (!DuckDbErrors.isDamage(e)) {
        throw e;
      }
      recover(e);
      salvageAndTrimIfDue();
      if (!open) {
        throw e;
      }
    } finally {
      publishStatus();
    }
  }

  /** Fails unless rows can be stored now. */
  void requireRoom(long batchBytes) throws IOException, SQLException, DeliveryFailure {
    if (database.exists()) {
      open();
    }
    salvageAndTrimIfDue();
    DeliveryFailure shortage = budget.shortage(batchBytes);
    if (shortage != null) {
      throw shortage;
    }
    open();
  }

  List<String> keysOf(TableName table) throws IOException, SQLException {
    if (!database.exists()) {
      return List.of();
    }
    open();
    return writer.keysOf(table);
  }

  List<RejectedRow> write(TableName table, List<Row> rows)
      throws IOException, SQLException, DeliveryFailure {
    requireRoom(Row.bytesOf(rows));
    ages.saveIfRequired();
    ParsedBatch batch = writer.write(table, rows, damage == null, budget);
    ages.add(table.name().toLowerCase(Locale.ROOT), batch.rows());
    try {
      rowCount.raise(ages.rows());
      boolean hadCheckpoint = catalog.refresh(writer.connect());
      if (hadCheckpoint) {
        enforcer.fileChanged();
        measure();
      }
      reserve.grow();
    } catch (IOException | SQLException e) {
      // The rows are stored, so the batch must not fail.
      recover(e);
    }
    return batch.rejected();
  }

  /** Runs a round of upkeep. With nothing due it only looks at the files' sizes. */
  LocalStatus maintain() {
    try {
      load();
      if (!open && database.exists() && ages.now() >= retryAt) {
        open();
      }
      budget.measure();
      salvageAndTrimIfDue();
      incidents.save();
      enforcer.logIfDue();
      if (open) {
        reserve.grow();
        saveAges();
      }
    } catch (IOException | SQLException | RuntimeException e) {
      postpone(e);
    }
    publishStatus();
    return status;
  }

  /** Closes the database after any failure, since DuckDB recovers only by opening again. */
  void recover(Throwable failure) {
    if (damage == null && DuckDbErrors.isDamage(failure)) {
      damage = DuckDbErrors.oneLine(failure).replaceFirst("^.* cannot be opened: ", "");
      retryAt = Long.MIN_VALUE;
    }
    disconnect();
  }

  /** Salvages the database after a query has met damage. */
  void queryMetDamage(String message) {
    if (damage == null) {
      recover(new SQLException(message));
    }
    maintain();
  }

  DeliveryFailure diskFull(Throwable failure) {
    return budget.diskFull(DuckDbErrors.oneLine(failure));
  }

  void close() {
    try {
      if (open) {
        ages.save();
        // Closing would make a checkpoint too, but the catalog's copy would miss it.
        writer.connect().execute("CHECKPOINT");
        catalog.refresh(writer.connect());
      }
    } catch (IOException | SQLException e) {
      LOG.debug("The local database keeps its log for the next start", e);
    }
    disconnect();
    try {
      catalog.close();
    } catch (IOException e) {
      LOG.debug("The local database's file did not close", e);
    }
  }

  private void load() throws IOException {
    if (!areFilesLoaded) {
      ages.load();
      incidents.load();
      areFilesLoaded = true;
    }
  }

  private void connect() throws IOException, SQLException {
    if (open) {
      return;
    }
    database.requireRunning();
    load();
    if (gate.isIdle() && !database.isOpen()) {
      recovery.mendBeforeOpening();
    }
    DuckDbSession session = writer.connect();
    recovery.countAndReport(session, ages);
    catalog.refresh(session);
    if (!areBlocksChecked && database.fileBytes() <= MAX_CHECKED_BYTES) {
      checkBlocks(session);
    }
    areBlocksChecked = true;
    measure();
    open = true;
  }

  private void checkBlocks(DuckDbSession session) throws SQLException {
    try {
      long block = catalog.firstDamagedBlock(session);
      damage = block < 0 ? damage : "block " + block + " of its file fails its checksum";
    } catch (IOException e) {
      // A bad sector under old rows is no reason to hold new ones.
      LOG.warn("A part of the local database cannot be read: {}", e.toString());
    }
  }

  private void disconnect() {
    open = false;
    writer.disconnect();
  }

  private void measure() throws IOException, SQLException {
    budget.setUsedBytes(writer.connect().usedBytes());
    if (database.logBytes() == 0) {
      Files.deleteIfExists(database.mixedLogMarker());
    }
    budget.measure();
    setCheckpoints();
  }

  private void setCheckpoints() throws SQLException {
    long rowBytes = Math.max(ages.widestRowBytes(), budget.usedBytes() / Math.max(1, ages.rows()));
    // A merge would read the damaged block, and fail every checkpoint.
    long merges = damage == null ? budget.merges(rowBytes) : 0;
    writer.connect().setCheckpoints(budget.logLimit(), merges);
    writer.connect().resetSpillLimit();
  }

  private void saveAges() {
    try {
      ages.saveIfDue(budget.limits().retention());
    } catch (IOException e) {
      LOG.debug("The rows' ages are saved in a later round", e);
    }
  }

  /** Salvages and trims if that is due, as soon as no query runs. */
  private void salvageAndTrimIfDue() throws IOException {
    load();
    deleteDamagedFilesInTheWay();
    if (ages.now() < retryAt || (damage == null && !isTrimDue())) {
      gate.open();
      return;
    }
    if (!gate.close()) {
      return;
    }
    try {
      withReserve(this::salvageAndTrim);
      if (damage != null) {
        waitLonger();
      } else {
        retrySeconds = RETRY_SECONDS;
      }
    } catch (IOException | SQLException | RuntimeException e) {
      postpone(e);
    } finally {
      gate.open();
      publishStatus();
    }
  }

  private void deleteDamagedFilesInTheWay() throws IOException {
    // With limits, the operator has agreed to lose old rows, so even their only copy may go.
    boolean evenUnread = !budget.limits().equals(LocalLimits.NONE);
    while (damage == null
        && (budget.isOverMaxSize() || budget.isPastShare())
        && damaged.deleteOldest(evenUnread)) {
      budget.measure();
    }
  }

  private boolean isTrimDue() {
    return open && enforcer.isDue();
  }

  private void salvageAndTrim() throws IOException, SQLException {
    String found = damage;
    if (found != null) {
      disconnect();
      if (recovery.salvage(found, budget)) {
        damage = null;
        damageReported = false;
      } else if (!damageReported) {
        recovery.reportNoRoom(found);
        damageReported = true;
      }
    }
    connect();
    deleteDamagedFilesInTheWay();
    if (isTrimDue()) {
      trim();
    }
  }

  private void trim() throws IOException, SQLException {
    if (enforcer.run(writer.connect(), damage == null)) {
      catalog.refresh(writer.connect());
      disconnect();
      DatabaseRebuild rebuild = new DatabaseRebuild(database, budget.logLimit());
      rebuild.copyWhole();
      catalog.discard();
      rebuild.swap();
      connect();
    }
    writer.forgetSchemas();
    catalog.refresh(writer.connect());
    // The reserve grows before another program takes the space that was freed.
    reserve.grow();
    measure();
    enforcer.finish();
  }

  /** Runs the work, and once more with the reserve given back if the disk was full. */
  private void withReserve(Work work) throws IOException, SQLException {
    try {
      work.run();
    } catch (IOException | SQLException e) {
      disconnect();
      if (!DuckDbErrors.isDiskFull(e) || !reserve.release()) {
        throw e;
      }
      work.run();
    }
  }

  private void postpone(Exception failure) {
    if (retrySeconds == RETRY_SECONDS && !DuckDbErrors.isDamage(failure) && database.isRunning()) {
      LOG.warn(
          "The local database's upkeep failed, and is tried again: {}",
          DuckDbErrors.oneLine(failure));
    }
    waitLonger();
    recover(failure);
  }

  private void waitLonger() {
    retryAt = ages.now() + retrySeconds;
    retrySeconds = Math.min(MAX_RETRY_SECONDS, 2 * retrySeconds);
  }

  private void publishStatus() {
    long byRetention = ages.deleted(RowAges.Cause.RETENTION);
    long byMaxSize = ages.deleted(RowAges.Cause.MAX_SIZE);
    status = new LocalStatus(budget.totalBytes(), byRetention, byMaxSize, incidents.all());
  }
}
