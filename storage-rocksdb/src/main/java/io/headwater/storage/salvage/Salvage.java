package io.headwater.storage.salvage;

import io.headwater.core.disk.DurableFiles;
import io.headwater.core.text.Text;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.RocksOptions;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces a damaged database. The new one is built beside it, with its incident, and takes its
 * place by two renames. After a power cut before the first, salvage starts over; after it, the swap
 * is finished.
 */
public final class Salvage {
  private static final Logger LOG = LoggerFactory.getLogger(Salvage.class);
  private static final String NEW = "db.new";
  private static final String OLD = "db.old";
  private static final int MOST_DAMAGE_CHARS = 1000;

  private final StoreDirectory directory;
  private final List<DestinationRef> destinations;
  private final Supplier<RocksOptions> options;
  private final Quarantine quarantine;

  public Salvage(
      StoreDirectory directory,
      List<DestinationRef> destinations,
      Supplier<RocksOptions> options,
      long capacityBytes) {
    this.directory = directory;
    this.destinations = destinations;
    this.options = options;
    this.quarantine = new Quarantine(directory.root(), capacityBytes);
  }

  /** Where the database is, also between the two renames. */
  static Path currentDatabase(StoreDirectory directory) {
    Path built = directory.root().resolve(NEW);
    return Files.notExists(directory.database()) && Files.exists(built)
        ? built
        : directory.database();
  }

  /** Finishes or undoes a salvage that was interrupted. */
  public void cleanUp() throws IOException {
    Path current = currentDatabase(directory);
    if (!current.equals(directory.database())) {
      DurableFiles.rename(current, directory.database());
    }
    StoreDirectory.deleteFlat(directory.root().resolve(NEW));
    StoreDirectory.deleteFlat(directory.root().resolve(OLD));
  }

  /** Writes a damaged store.properties anew. */
  public void repairIdentity() throws IOException {
    Path database = Files.createDirectories(directory.database());
    List<Incident> earlier = IncidentFile.read(database);
    long number = IncidentFile.nextNumber(earlier);
    String keptIn = quarantine.keep(number, List.of(directory.identityFile()));
    Incident incident =
        new Incident(
            number, Instant.now(), StoreDirectory.IDENTITY_DAMAGE, keptIn, List.of(), false);
    IncidentFile.write(database, earlier, incident);
    directory.writeIdentity(directory.id());
    LOG.error("{}", incident.summary());
  }

  /**
   * Salvages the database, which must be closed.
   *
   * @param cause how the damage showed
   * @param remembered the ledgers of a store that was running, which miss no commit; or null
   */
  public void run(String cause, @Nullable Collection<Ledger> remembered)
      throws IOException, RocksDBException {
    LOG.warn("The queue is damaged, and takes no records until it is salvaged: {}", cause);
    Path database = directory.database();
    StoreScan scan =
        StoreScan.of(
            database, remembered == null ? List.of() : remembered, StoreReport.Listener.NONE);
    Path built = Files.createDirectory(directory.root().resolve(NEW));
    try {
      Incident incident = build(built, scan, cause, remembered == null);
      if (incident.moreMayBeMissing()) {
        // The lost records' sequences will be given out again.
        directory.writeIdentity(UUID.randomUUID());
      }
      DurableFiles.sync(directory.root());
      DurableFiles.rename(database, directory.root().resolve(OLD));
      LOG.error("{}", incident.summary());
    } finally {
      cleanUp();
    }
  }

  private Incident build(Path built, StoreScan scan, String cause, boolean fromFilesAlone)
      throws IOException, RocksDBException {
    List<Incident.Loss> losses;
    try (RocksDatabase database = DatabaseRebuilder.into(built, scan, options)) {
      losses = LedgerReconciler.reconcile(scan, database, destinations);
      database.flush();
    }
    List<Incident> earlier = IncidentFile.read(directory.database());
    long number = IncidentFile.nextNumber(earlier);
    String damage = scan.problems().isEmpty() ? cause : String.join(", ", scan.problems());
    // Damage that only RocksDB saw, such as a whole log that is gone, has no known extent.
    boolean unknown =
        scan.moreMayBeMissing()
            || (scan.problems().isEmpty() && scan.check().wal().hasGapBetweenFiles());
    Incident incident =
        new Incident(
            number,
            Instant.now(),
            Text.shorten(damage, MOST_DAMAGE_CHARS),
            quarantine.keep(number, scan.check().problems().keySet()),
            losses,
            fromFilesAlone && unknown);
    IncidentFile.write(built, earlier, incident);
    return incident;
  }
}
