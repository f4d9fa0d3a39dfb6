package io.headwater.storage.commit;

import io.headwater.core.disk.DurableFiles;
import io.headwater.storage.database.BatchSyncer;
import io.headwater.storage.database.DatabaseHolder;
import io.headwater.storage.database.ReserveLog;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.RocksOptions;
import io.headwater.storage.disk.DiskSpace;
import io.headwater.storage.disk.FullDiskReserve;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.format.DamagedValueException;
import io.headwater.storage.format.StoreException;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.rocksfile.FileEntry;
import io.headwater.storage.rocksfile.Manifest;
import io.headwater.storage.salvage.Incident;
import io.headwater.storage.salvage.IncidentFile;
import io.headwater.storage.salvage.PreOpenCheck;
import io.headwater.storage.salvage.Salvage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the database: for writing if the disk has room for that, and else read-only. It salvages a
 * damaged one first, and marks a store of format 1 as this format's.
 */
final class DatabaseOpener {
  private static final Logger LOG = LoggerFactory.getLogger(DatabaseOpener.class);
  private static final Pattern NO_ROOM = Pattern.compile("No space left|quota exceeded");

  private final StoreDirectory directory;
  private final Path path;
  private final QueueSettings settings;
  private final DiskSpace space;
  private final FullDiskReserve reserve;
  private final DatabaseHolder.Task loader;
  private final Salvage salvage;
  private volatile List<Incident> incidents = List.of();
  private boolean wasReadOnly;

  /** {@code loader} reads a database's state into memory, and may find damage. */
  DatabaseOpener(
      StoreDirectory directory,
      QueueSettings settings,
      List<DestinationRef> destinations,
      DiskSpace space,
      FullDiskReserve reserve,
      DatabaseHolder.Task loader) {
    this.directory = directory;
    this.path = directory.database();
    this.settings = settings;
    this.space = space;
    this.reserve = reserve;
    this.loader = loader;
    this.salvage = new Salvage(directory, destinations, () -> options(0), space.capacityBytes());
  }

  List<Incident> incidents() {
    return incidents;
  }

  /**
   * Opens the database, which must be closed.
   *
   * @param damage how damage showed, or null
   * @param remembered the ledgers of a store that was running, or null
   * @param insistsOnWriting whether to try opening for writing first, however little room there is
   */
  RocksDatabase open(
      @Nullable String damage, @Nullable Collection<Ledger> remembered, boolean insistsOnWriting)
      throws IOException {
    try {
      salvage.cleanUp();
      Files.deleteIfExists(path.resolve(RocksDatabase.SEGMENT_DRAFT));
      if (directory.isIdentityDamaged()) {
        makeRoom();
        salvage.repairIdentity();
      }
      if (directory.isFormat1()) {
        markAsUpgraded();
      }
      String cause = damage;
      if (cause == null) {
        try {
          return openIfSound(insistsOnWriting);
        } catch (IOException | RocksDBException e) {
          if (!DatabaseHolder.isDamage(e)) {
            throw e;
          }
          cause = String.valueOf(e.getMessage());
        }
      }
      makeRoom();
      directory.writeIdentity(directory.id());
      salvage.run(cause, remembered);
      return openIfSound(false);
    } catch (RocksDBException e) {
      throw new StoreException(
          "the queue in " + directory.root() + " cannot be opened: " + e.getMessage(), e);
    }
  }

  /**
   * Marks the store as of this format. Until the mark is durable nothing else is written, since
   * format 1's release could misread it.
   */
  private void markAsUpgraded() throws IOException {
    // RocksDB never reads these files, and on a full disk deleting them makes room for the mark.
    for (Path file : StoreDirectory.list(path)) {
      if (String.valueOf(file.getFileName()).matches("LOG(\\.old\\.\\d+)?|OPTIONS-.*")) {
        Files.delete(file);
      }
    }
    makeRoom();
    try {
      directory.writeIdentity(directory.id());
      LOG.info("The queue is migrated from store format 1 in the background");
    } catch (IOException e) {
      if (!isFromFullDisk(e)) {
        throw e;
      }
    }
  }

  private void makeRoom() throws IOException {
    space.measure();
    if (!space.hasRoomToOpen()) {
      reserve.release();
      space.measure();
    }
  }

  private RocksDatabase openIfSound(boolean insistsOnWriting) throws IOException, RocksDBException {
    PreOpenCheck check = new PreOpenCheck(path, log -> entry -> {});
    if (!check.problems().isEmpty()) {
      throw new DamagedValueException(String.join(", ", check.describe()));
    }
    if (check.isNew()) {
      // Sequences restart at 1, so the store needs a new id even if only the database is gone.
      directory.writeIdentity(UUID.randomUUID());
      Files.deleteIfExists(path.resolve(Manifest.CURRENT));
      Files.deleteIfExists(check.reserveLog().file());
      Files.createDirectories(path);
    }
    incidents = IncidentFile.read(path);
    for (long number : check.reserveLog().deletedFiles()) {
      Files.deleteIfExists(check.sst(number));
    }
    allocate(check.reserveLog());
    space.measure();
    if (!directory.isFormat1() && (insistsOnWriting || check.isNew() || space.hasRoomToOpen())) {
      try {
        return openForWriting(check);
      } catch (IOException | RocksDBException e) {
        if (check.isNew() || DatabaseHolder.isDamage(e) || !isFromFullDisk(e)) {
          throw e;
        }
      }
    }
    if (!wasReadOnly) {
      LOG.warn("The disk is full. The queue takes no records, but delivers and frees what it can");
    }
    wasReadOnly = true;
    ReserveLog reserveLog = ReserveLog.read(path);
    return load(RocksDatabase.open(path, options(0), reserveLog), check);
  }

  private void allocate(ReserveLog reserveLog) throws IOException {
    if (reserveLog.halfBytes() > 0 || directory.isFormat1()) {
      return;
    }
    makeRoom();
    try {
      ReserveLog.allocate(path, ReserveLog.bytesFor(0));
    } catch (IOException e) {
      if (!isFromFullDisk(e)) {
        throw e;
      }
    }
  }

  private RocksDatabase openForWriting(PreOpenCheck check) throws IOException, RocksDBException {
    Manifest.removeFiles(path, check.reserveLog().deletedFiles());
    RocksDatabase database = RocksDatabase.open(path, options(check.wal().families().size()), null);
    load(database, check);
    if (wasReadOnly) {
      LOG.info("The disk has room again for the queue's own writes");
    }
    wasReadOnly = false;
    return database;
  }

  /** Copies the reserve log into the database before any commit. Safe to repeat after a crash. */
  private static void takeOver(ReserveLog reserveLog, RocksDatabase database)
      throws IOException, RocksDBException {
    if (reserveLog.isEmpty()) {
      return;
    }
    try (WriteBatch batch = new WriteBatch()) {
      for (FileEntry entry : reserveLog.entries()) {
        byte[] value = entry.value();
        if (value == null) {
          batch.delete(database.handle(entry.family()), entry.key());
        } else {
          batch.put(database.handle(entry.family()), entry.key(), value);
        }
      }
      if (batch.count() > 0) {
        database.write(batch, BatchSyncer.REAL);
      }
    }
    reserveLog.clear();
  }

  private RocksDatabase load(RocksDatabase database, PreOpenCheck check)
      throws IOException, RocksDBException {
    try {
      if (database.reserveLog() == null) {
        DurableFiles.sync(directory.root());
        takeOver(check.reserveLog(), database);
      }
      loader.run(database);
      space.measure();
      return database;
    } catch (IOException | RocksDBException | RuntimeException e) {
      DatabaseHolder.close(database);
      throw e;
    }
  }

  /** Whether a full disk explains a failure. Others, such as permissions, go to the operator. */
  private boolean isFromFullDisk(Exception failure) throws IOException {
    LOG.debug("A write failed while the queue was opened", failure);
    space.measure();
    return !space.hasRoomToOpen() || NO_ROOM.matcher(String.valueOf(failure.getMessage())).find();
  }

  private RocksOptions options(int familiesInLog) {
    return new RocksOptions(
        settings.compression(), space.capacityBytes(), !space.hasRoomToFlush(familiesInLog));
  }
}
