package io.headwater.storage;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** The database with its ledgers: opens it, commits to it, and opens it again after a failure. */
final class Store implements AutoCloseable {
  private final StoreDirectory directory;
  private final QueueSettings settings;
  private final List<DestinationRef> destinations;
  private final Disk disk;
  private final Space space;
  private final DatabaseHolder holder = new DatabaseHolder();
  private final Ledgers ledgers = new Ledgers();
  private final AtomicLong lastDeadLetter = new AtomicLong();
  private final List<Consumer<TableName>> appendListeners = new CopyOnWriteArrayList<>();
  private volatile DestinationSlots slots;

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
    this.slots = open();
  }

  /** Writes and syncs, and returns each write's first sequence. Only the writer calls this. */
  long[] commit(List<List<Change>> writes) throws IOException {
    return holder.call(
        database -> {
          try (Commit commit = new Commit(database, ledgers, slots, lastDeadLetter)) {
            long[] firstSequences = new long[writes.size()];
            for (int i = 0; i < firstSequences.length; i++) {
              firstSequences[i] = commit.stage(writes.get(i));
            }
            WriteBatch batch = commit.finish();
            disk.writeAndSync(database.rocks(), batch);
            space.wrote(batch.getDataSize());
            commit.drafts().forEach(ledgers::publish);
            commit.appended().forEach(this::announce);
            return firstSequences;
          }
        });
  }

  /** Only the writer calls this. */
  void reopen() throws IOException {
    holder.replace(null);
    slots = open();
  }

  void onAppend(Consumer<TableName> listener) {
    appendListeners.add(listener);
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
    space.measure();
    try {
      Tuning tuning =
          new Tuning(settings.compression(), space.capacityBytes(), !space.hasRoomToFlush());
      holder.replace(Database.open(directory.database(), tuning));
      StoreDirectory.sync(directory.root());
      return holder.call(this::load);
    } catch (RocksDBException e) {
      throw new StoreException(
          "the queue in " + directory.root() + " cannot be opened: " + e.getMessage(), e);
    } catch (IOException | RuntimeException e) {
      holder.replace(null);
      throw e;
    }
  }

  private DestinationSlots load(Database database) throws IOException, RocksDBException {
    List<Ledger> stored = Ledgers.readAll(database);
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
    return matched;
  }

  private void announce(TableName table) {
    appendListeners.forEach(listener -> listener.accept(table));
  }
}
