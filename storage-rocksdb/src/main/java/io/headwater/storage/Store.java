package io.headwater.storage;

import io.headwater.core.model.Sizes;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * The database with its ledgers: opens it, commits to it, opens it again after a failure, and has
 * it salvaged when it is damaged.
 */
final class Store implements AutoCloseable {

  /** A look costs time for each table, so not every commit takes one. */
  private static final long LOOK_AT_BUFFERS_BYTES = Sizes.MB;

  private final StoreDirectory directory;
  private final QueueSettings settings;
  private final List<DestinationRef> destinations;
  private final Disk disk;
  private final Space space;
  private final DatabaseHolder holder = new DatabaseHolder();
  private final Ledgers ledgers = new Ledgers();
  private final AtomicLong lastDeadLetter = new AtomicLong();
  private final List<Consumer<TableName>> appendListeners = new CopyOnWriteArrayList<>();
  private final AtomicLong syncs = new AtomicLong();
  private final Salvage salvage;
  private final Ballast ballast;
  private volatile DestinationSlots slots;
  private volatile List<Incident> incidents = List.of();
  private volatile Consumer<Exception> damageListener = cause -> {};

  /** How damage showed that is not yet salvaged. */
  private volatile @Nullable String damage;

  /** Whether the ledgers in memory are those of every commit. */
  private boolean loaded;

  private long writtenAtLastLook;

  Store(
      StoreDirectory directory,
      QueueSettings settings,
      List<DestinationRef> destinations,
      Disk disk,
      Space space)
      throws IOException {
    this.directory = directory;
    this.settings = settings;
    this.destinations = destinations;
    this.disk = disk;
    this.space = space;
    this.salvage = new Salvage(directory, destinations, this::tuning, space.capacityBytes());
    holder.onDamage(this::damaged);
    this.ballast = new Ballast(directory.root(), space);
    ballast.makeRoom();
    this.slots = open();
  }

  /** Writes and syncs, and returns each write's first sequence. Only the writer calls this. */
  long[] commit(List<List<Change>> writes) throws IOException {
    return holder.call(
        database -> {
          if (space.writtenBytes() - writtenAtLastLook > LOOK_AT_BUFFERS_BYTES) {
            database.awaitBufferRoom();
            writtenAtLastLook = space.writtenBytes();
          }
          try (Commit commit = new Commit(database, ledgers, slots, lastDeadLetter)) {
            long[] firstSequences = new long[writes.size()];
            for (int i = 0; i < firstSequences.length; i++) {
              firstSequences[i] = commit.stage(writes.get(i));
            }
            WriteBatch batch = commit.finish();
            long version = database.rocks().getLatestSequenceNumber() + batch.count();
            disk.writeAndSync(database.rocks(), batch);
            syncs.incrementAndGet();
            space.wrote(batch.getDataSize());
            commit.drafts().forEach(ledgers::publish);
            database.witness(Witness.of(version, ledgers.all()));
            commit.appended().forEach(this::announce);
            return firstSequences;
          }
        });
  }

  /** Only the writer calls this. */
  void reopen() throws IOException {
    // With no room it stays open as it is, so that it can still be read and delivered.
    ballast.makeRoom();
    holder.replace(null);
    slots = open();
  }

  void onAppend(Consumer<TableName> listener) {
    appendListeners.add(listener);
  }

  /** The listener must have the writer {@link #reopen} the store, which salvages it. */
  void onDamage(Consumer<Exception> listener) {
    damageListener = listener;
  }

  /** The newest incidents, oldest first. Any thread may call it. */
  List<Incident> incidents() {
    return incidents;
  }

  /**
   * Checks every value while the store runs, and has any damage salvaged. Blocks the caller only,
   * but no space is given back meanwhile.
   */
  StoreReport verify(StoreReport.Listener listener) throws IOException {
    Database held =
        holder.call(
            database -> {
              database.rocks().disableFileDeletions();
              return database;
            });
    try {
      StoreReport report = Survey.of(directory.database(), List.of(), listener).report();
      holder.run(
          database -> {
            if (!database.equals(held)) {
              throw new IOException("the queue was reopened while it was checked; try again");
            }
            if (!report.isSound()) {
              damaged(new DamagedValueException("a check of the queue found damage"));
            }
          });
      return report;
    } finally {
      holder.run(
          database -> {
            if (database.equals(held)) {
              database.rocks().enableFileDeletions();
            }
          });
    }
  }

  long syncs() {
    return syncs.get();
  }

  Ballast ballast() {
    return ballast;
  }

  DatabaseHolder holder() {
    return holder;
  }

  Ledgers ledgers() {
    return ledgers;
  }

  DestinationSlots slots() {
    return slots;
  }

  @Override
  public void close() {
    holder.replace(null);
  }

  private DestinationSlots open() throws IOException {
    try {
      salvage.tidy();
      if (directory.isIdentityDamaged()) {
        salvage.mendIdentity();
      }
      String cause = damage;
      if (cause == null) {
        try {
          return openIfSound();
        } catch (IOException | RocksDBException e) {
          if (!DatabaseHolder.isDamage(e)) {
            throw e;
          }
          cause = String.valueOf(e.getMessage());
        }
      }
      space.measure();
      salvage.run(cause, loaded ? ledgers.all() : null);
      damage = null;
      return openIfSound();
    } catch (RocksDBException e) {
      throw new StoreException(
          "the queue in " + directory.root() + " cannot be opened: " + e.getMessage(), e);
    }
  }

  private DestinationSlots openIfSound() throws IOException, RocksDBException {
    Checkup checkup = Checkup.of(directory.database(), log -> entry -> {});
    if (!checkup.problems().isEmpty()) {
      throw new DamagedValueException(String.join(", ", checkup.describe()));
    }
    if (checkup.isNew()) {
      // Sequences start at 1 again, even if it is only the database that is gone.
      directory.writeIdentity(UUID.randomUUID());
      Files.deleteIfExists(directory.database().resolve(Manifest.CURRENT));
    }
    incidents = Incidents.read(directory.database());
    space.measure();
    try {
      holder.replace(Database.open(directory.database(), tuning()));
      StoreDirectory.sync(directory.root());
      return holder.call(database -> load(database, checkup.witness()));
    } catch (IOException | RuntimeException e) {
      holder.replace(null);
      throw e;
    }
  }

  private Tuning tuning() {
    return new Tuning(settings.compression(), space.capacityBytes(), !space.hasRoomToFlush());
  }

  private void damaged(Exception cause) {
    damage = String.valueOf(cause.getMessage());
    damageListener.accept(cause);
  }

  private DestinationSlots load(Database database, Witness witness)
      throws IOException, RocksDBException {
    List<Ledger> stored = Ledgers.readAll(database);
    if (Witness.of(0, stored).records() < witness.records()) {
      throw new DamagedValueException("the newest commits are missing");
    }
    DestinationSlots before = DestinationSlots.read(database);
    DestinationSlots matched = before.matchedTo(destinations, stored);
    if (!Arrays.equals(before.encode(), matched.encode())) {
      try (WriteBatch batch = new WriteBatch()) {
        batch.put(Keys.DESTINATIONS, matched.encode());
        for (Ledger ledger : stored) {
          batch.put(Keys.ledger(ledger.table()), ledger.draft(matched.all()).encode());
        }
        Disk.REAL.writeAndSync(database.rocks(), batch);
      }
    }
    lastDeadLetter.accumulateAndGet(database.lastNumber(database.deadLetters()), Math::max);
    for (Ledger ledger : stored) {
      ledgers.publish(ledger.draft(matched.all()));
      TableName table = ledger.table();
      if (table != null) {
        // A write that failed may have reached the disk after all.
        announce(table);
      }
    }
    loaded = true;
    return matched;
  }

  private void announce(TableName table) {
    appendListeners.forEach(listener -> listener.accept(table));
  }
}
