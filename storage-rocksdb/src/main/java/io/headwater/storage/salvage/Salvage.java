package io.headwater.storage.salvage;

import io.headwater.core.disk.DurableFiles;
import io.headwater.core.text.Text;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.RocksOptions;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.DestinationSlots;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.salvage.Incident.Loss;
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
public record Salvage(
    StoreDirectory directory,
    List<DestinationRef> destinations,
    Supplier<RocksOptions> options,
    long capacityBytes) {
  private static final Logger LOG = LoggerFactory.getLogger(Salvage.class);
  private static final String NEW = "db.new";
  private static final String OLD = "db.old";
  private static final int MOST_DAMAGE_CHARS = 1000;

  /** The database's directory, even if a salvage stopped between its two renames. */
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
    List<Path> damaged = List.of(directory.identityFile());
    Incident incident = report(database, StoreDirectory.IDENTITY_DAMAGE, damaged, List.of(), false);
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
    Collection<Ledger> ledgers = remembered == null ? List.of() : remembered;
    StoreScan scan = new StoreScan(database, ledgers, StoreReport.ProgressListener.NONE);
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
    List<Loss> losses;
    try (RocksDatabase database = DatabaseRebuilder.into(built, scan, options)) {
      DestinationSlots slots = database.slots().orGuess(destinations, scan.ledgers());
      losses = new LedgerReconciler(slots).reconcile(scan, database);
      database.flush();
    }
    List<String> problems = scan.check().describe();
    String damage =
        Text.shorten(problems.isEmpty() ? cause : String.join(", ", problems), MOST_DAMAGE_CHARS);
    // Damage that only RocksDB saw, such as a whole log that is gone, is of unknown size.
    boolean unknown =
        scan.moreMayBeMissing() || (problems.isEmpty() && scan.check().wal().hasGapBetweenFiles());
    return report(
        built, damage, scan.check().problems().keySet(), losses, fromFilesAlone && unknown);
  }

  /** Keeps the damaged files, and writes the incidents so far and a new one beside a database. */
  private Incident report(
      Path database, String damage, Collection<Path> files, List<Loss> losses, boolean mayMissMore)
      throws IOException {
    List<Incident> earlier = IncidentFile.read(directory.database());
    long number = earlier.isEmpty() ? 1 : earlier.get(earlier.size() - 1).number() + 1;
    String keptIn = new Quarantine(directory.root(), capacityBytes).keep(number, files);
    Incident incident = new Incident(number, Instant.now(), damage, keptIn, losses, mayMissMore);
    IncidentFile.write(database, earlier, incident);
    return incident;
  }
}
