package io.headwater.storage.trim;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Sizes;
import io.headwater.storage.DamageRig;
import io.headwater.storage.Format1Store;
import io.headwater.storage.SteppedQueue;
import io.headwater.storage.commit.Store;
import io.headwater.storage.database.BatchSyncer;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.RocksOptions;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.ValueFrame;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.Ledger;
import io.headwater.storage.ledger.Ledgers;
import io.headwater.storage.salvage.StoreInspector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDB;

class MigrationTest {
  @TempDir Path directory;
  private Path root;

  @BeforeEach
  void unpack() throws IOException {
    RocksDB.loadLibrary();
    root = directory.resolve("queue");
    Format1Store.unpack(root);
  }

  @Test
  void aStoreOfFormat1IsWholeBeforeAndAfterItsMigration() throws IOException {
    String id = Files.readAllLines(root.resolve("store.properties")).get(1);
    try (SteppedQueue store = new SteppedQueue(root, Sizes.GB)) {
      Format1Store.assertWhole(store);
      store.rest();
      Format1Store.assertWhole(store);
      store.restart();
      Format1Store.assertWhole(store);

      store.append(new TableName("main.iot.gone"), 1, 10);
      assertThat(store.drain(SteppedQueue.MAIN, new TableName("main.iot.gone")))
          .containsExactly(8L);
      assertThat(store.queue().incidents()).isEmpty();
    }
    assertThat(Files.readAllLines(root.resolve("store.properties"))).startsWith("format=2", id);
    assertThat(new DamageRig(root, QueueSettings.DEFAULTS).ssts(ValueFrame.FORMAT_1_RUN)).isEmpty();
  }

  @Test
  void aMigrationThatStopsAfterAnyStepOrWithinOneLosesAndRepeatsNothing() throws IOException {
    for (boolean hasMore = true; hasMore; ) {
      try (StoreDirectory locked = StoreDirectory.open(root);
          Store store = open(locked)) {
        store.holder().run(RocksDatabase::awaitRest);
        // Room for one file, so that each table takes several steps.
        Format1Migration migration = new Format1Migration(store.ledgers());
        hasMore =
            store.holder().call(db -> migration.moveSome(db, 2500) || migration.dropFinished(db));
      }
      assertACopyIsWhole();
    }
    assertThat(new DamageRig(root, QueueSettings.DEFAULTS).ssts(ValueFrame.FORMAT_1_RUN)).isEmpty();
  }

  @Test
  void aCopyWhoseOriginalsWereNotYetDeletedIsReadOnce() throws IOException {
    try (StoreDirectory locked = StoreDirectory.open(root);
        Store store = open(locked)) {
      store
          .holder()
          .run(
              database -> {
                try (SegmentWriter writer = new SegmentWriter(database, store.ledgers())) {
                  writer.copyFormat1(
                      Format1Store.READINGS, StoreKeys.number(200), StoreKeys.number(300));
                  assertThat(writer.finish()).isNotEmpty();
                }
              });
    }
    assertACopyIsWhole();
  }

  @Test
  void aFamilyWhoseRecordsAreBeingFlushedIsNotDropped() throws Exception {
    TableName table = new TableName("main.iot.new");
    Ledger waiting = new Ledger(table).draft(Set.of(0));
    waiting.enqueue(1, 1);
    Ledgers ledgers = new Ledgers(1);
    ledgers.publish(List.of(waiting), List.of());
    RocksOptions options = new RocksOptions(QueueSettings.Compression.NONE, Sizes.GB, false);
    try (RocksDatabase database = RocksDatabase.open(directory.resolve("other"), options, null)) {
      ColumnFamilyHandle family = database.familyOrCreate(ColumnFamily.format1(table));
      database.rocks().put(family, StoreKeys.number(1), new byte[1]);
      database.rocks().pauseBackgroundWork();
      database.startFlush();

      boolean hasDropped = new Format1Migration(ledgers).dropFinished(database);

      database.rocks().continueBackgroundWork();
      assertThat(hasDropped).isFalse();
    }
  }

  @Test
  void aDamagedStoreOfFormat1IsReadAndSalvaged() throws IOException {
    Files.delete(root.resolve("db/CURRENT"));
    List<QueuedRecord> exported = new ArrayList<>();
    StoreInspector.readBacklog(root, (table, record) -> exported.add(record));
    assertThat(exported).hasSize(480);
    assertThat(root.resolve("store.properties")).content().startsWith("format=1");

    try (SteppedQueue store = new SteppedQueue(root, Sizes.GB)) {
      store.rest();
      Format1Store.assertWhole(store);
    }
  }

  private void assertACopyIsWhole() throws IOException {
    Path copy = Files.createTempDirectory(directory, "copy").resolve("queue");
    DamageRig.copy(root, copy);
    try (SteppedQueue store = new SteppedQueue(copy, Sizes.GB)) {
      Format1Store.assertWhole(store);
      store.rest();
      Format1Store.assertWhole(store);
      assertThat(store.queue().incidents()).isEmpty();
    }
  }

  private static Store open(StoreDirectory locked) throws IOException {
    List<DestinationRef> both =
        List.of(new DestinationRef("main", false), new DestinationRef("copy", true));
    return new Store(locked, QueueSettings.DEFAULTS, both, BatchSyncer.REAL);
  }
}
