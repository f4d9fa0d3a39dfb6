package io.headwater.storage.salvage;

import static io.headwater.storage.DamageRig.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.headwater.storage.DamageRig;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.commit.Store;
import io.headwater.storage.database.BatchSyncer;
import io.headwater.storage.database.DatabaseHolder;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.disk.StoreDirectory;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.ValueFrame;
import io.headwater.storage.ledger.Ledger;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Options;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;

@Tag("slow")
class SalvageTest {
  @TempDir Path directory;
  private DamageRig rig;
  private UUID id;

  @AfterEach
  void close() throws IOException {
    rig.close();
  }

  @ParameterizedTest
  @CsvSource({
    "CURRENT, zeroed", "CURRENT, deleted", "CURRENT, cut",
    "MANIFEST.*, zeroed", "MANIFEST.*, deleted", "MANIFEST.*, cut"
  })
  void nothingIsLostWithTheManifestAndNoFileIsCopied(String name, String how) throws IOException {
    fill(QueueSettings.Compression.ZSTD);
    Path sst = rig.ssts(ValueFrame.RUN).get(0);
    Object inode = Files.getAttribute(sst, "unix:ino");
    damage(rig.file(name), how);

    rig.start().assertLost(610);
    assertThat(rig.incident().moreMayBeMissing()).isFalse();
    assertThat(rig.queue().id()).isEqualTo(id);
    assertThat(Files.getAttribute(sst, "unix:ino")).isEqualTo(inode);
  }

  @Test
  void aManifestThatLostItsLastEditsNeverGetsAFileDeleted() throws IOException {
    rig = new DamageRig(directory, QueueSettings.DEFAULTS).start();
    rig.append(TABLE, 3, 10);
    rig.close();
    AtomicLong before = new AtomicLong();
    withStore(
        store -> {
          store.commit(List.of(List.of(DamageRig.enqueue(TABLE, DamageRig.payload(TABLE, 31)))));
          before.set(Files.size(rig.file("MANIFEST.*")));
          store.holder().run(RocksDatabase::flush);
        });
    Files.delete(directory.resolve("db/WITNESS"));
    DamageRig.truncate(rig.file("MANIFEST.*"), before.get());
    rig.start().assertLost(31);
  }

  @Test
  void aMissingFileIsCountedAtTheStart() throws IOException {
    fill(QueueSettings.Compression.ZSTD);
    Files.delete(rig.ssts(ValueFrame.RUN).get(1));
    rig.start().assertLost(610, new SequenceRange(201, 400));
  }

  @Test
  void aFlippedByteThatAReadMeetsCostsOneRun() throws IOException {
    fill(QueueSettings.Compression.NONE);
    Path sst = rig.ssts(ValueFrame.RUN).get(1);
    DamageRig.flip(sst, DamageRig.offsetOf(sst, 285), 1);

    // A start does not read the backlog.
    assertThat(rig.start().incidents()).isEmpty();
    rig.readThroughDamage();
    rig.assertLost(610, new SequenceRange(281, 290));
    assertThat(rig.queue().id()).isEqualTo(id);
  }

  @ParameterizedTest
  @CsvSource({"ZSTD, 0, 201, 260", "LZ4, 0, 201, 260", "NONE, 20, 201, 210"})
  void theBlocksBehindAWreckedOneSurvive(
      QueueSettings.Compression compression, int from, long first, long last) throws IOException {
    fill(compression);
    DamageRig.overwrite(rig.ssts(ValueFrame.RUN).get(1), from, new byte[100]);
    rig.start().readThroughDamage();
    rig.assertLost(610, new SequenceRange(first, last));
  }

  @ParameterizedTest
  @EnumSource(QueueSettings.Compression.class)
  void aLostIndexAndFooterCostNothing(QueueSettings.Compression compression) throws Exception {
    fill(compression);
    List<Path> ssts = rig.ssts(ValueFrame.RUN);
    DamageRig.zero(ssts.get(0), dataBytes(ssts.get(0)));
    DamageRig.flip(ssts.get(1), dataBytes(ssts.get(1)) + 12, 4);
    DamageRig.flip(ssts.get(2), Files.size(ssts.get(2)) - 3, 4);
    rig.start().readThroughDamage();
    rig.assertLost(610);
  }

  @Test
  void lostLedgersAreRebuiltFromTheRecords() throws IOException {
    fill(QueueSettings.Compression.ZSTD);
    rig.start().close();
    for (Path sst : rig.ssts(ValueFrame.LEDGER)) {
      Files.delete(sst);
    }
    rig.start().assertLost(610);
    assertThat(rig.incident().moreMayBeMissing()).isTrue();
  }

  @Test
  void whatWasDeletedStaysSoAndALostDeadLetterIsCounted() throws IOException {
    fill(QueueSettings.Compression.NONE);
    rig.start().deliver(400);
    for (String text : List.of("purged", "kept")) {
      rig.write(new Change.AddDeadLetter(DamageRig.letter(text)), state(text, new byte[] {1}));
    }
    rig.close();
    withStore(SalvageTest::purgeFirstLetter);
    rig.start().write(new Change.AddDeadLetter(DamageRig.letter("wrecked")));
    rig.write(state("purged", null));
    rig.close();
    Path wal = rig.file(".*\\.log");
    DamageRig.flip(wal, DamageRig.offsetOf(wal, "wrecked".getBytes(UTF_8)), 1);
    Files.delete(rig.file("CURRENT"));

    assertThat(rig.start().fixture().deadLetters())
        .extracting(letter -> new String(letter.payload(), UTF_8))
        .containsExactly("kept");
    assertThat(rig.queue().state("test")).containsOnlyKeys("kept", "cursor");
    assertThat(rig.fixture().records(TABLE.name())).hasSize(210);
    assertThat(rig.progress(TABLE).counts()).isEqualTo(new RecordCounts(613, 400, 210, 1, 2));
    assertThat(rig.incident().losses()).containsExactly(new Incident.Loss(TABLE, 0, List.of(), 1));
  }

  @ParameterizedTest
  @CsvSource({"zeroed, false", "deleted, false", "format, true", "id, false"})
  void aDamagedIdentityIsWrittenAnew(String how, boolean keepsId) throws IOException {
    fill(QueueSettings.Compression.ZSTD);
    Path file = directory.resolve("store.properties");
    switch (how) {
      case "format" -> DamageRig.flip(file, "format=".length(), 2);
      case "id" -> DamageRig.flip(file, "format=1\nid=".length() + 14, 1);
      default -> damage(file, how);
    }
    rig.start().assertLost(610);
    assertThat(rig.queue().id().equals(id)).isEqualTo(keepsId);
  }

  @ParameterizedTest
  @ValueSource(strings = {"while building", "between the renames", "before the clean-up"})
  void anInterruptedSalvageEndsTheSame(String when, @TempDir Path aside) throws IOException {
    fill(QueueSettings.Compression.ZSTD);
    Files.delete(rig.ssts(ValueFrame.RUN).get(1));
    DamageRig.copy(directory.resolve("db"), aside.resolve("damaged"));
    rig.start().close();
    if (!when.equals("before the clean-up")) {
      Files.move(directory.resolve("db"), directory.resolve("db.new"));
    }
    DamageRig.copy(
        aside.resolve("damaged"),
        directory.resolve(when.equals("while building") ? "db" : "db.old"));

    rig.start().assertLost(610, new SequenceRange(201, 400));
    assertThat(directory.resolve("db.new")).doesNotExist();
    assertThat(directory.resolve("db.old")).doesNotExist();
  }

  @Test
  void keptFilesAndIncidentsAreBounded() throws IOException {
    rig = new DamageRig(directory, QueueSettings.DEFAULTS);
    Path file = Files.write(directory.resolve("small"), new byte[400]);
    Path large = Files.write(directory.resolve("large"), new byte[1001]);
    Quarantine quarantine = new Quarantine(directory, 8000);
    for (int number = 1; number <= 20; number++) {
      String keptIn = quarantine.keep(number, List.of(large, file));
      Incident incident = new Incident(number, Instant.EPOCH, "damage", keptIn, List.of(), false);
      IncidentFile.write(directory, IncidentFile.read(directory), incident);
    }
    assertThat(StoreDirectory.list(directory.resolve("damaged")))
        .extracting(kept -> kept.getFileName().toString())
        .containsExactlyInAnyOrder("000019", "000020");
    assertThat(IncidentFile.read(directory))
        .extracting(Incident::number)
        .isEqualTo(DamageRig.sequences(5, 20));
  }

  @Test
  void aFailedWriteIsNotDamage() throws IOException {
    fill(QueueSettings.Compression.ZSTD);
    rig.start().fixture().gate().failAfterWriting();
    assertThatThrownBy(() -> rig.append(TABLE, 1, 1)).hasCauseInstanceOf(Refusal.class);
    rig.fixture().gate().release();
    rig.fixture().awaitWritable();
    assertThat(rig.incidents()).isEmpty();
  }

  @Test
  void theInspectorReadsADamagedStoreInOrderAndChangesNothing() throws IOException {
    fill(QueueSettings.Compression.NONE);
    rig.start().deliver(105);
    rig.append(TABLE, 1, 10);
    assertThatThrownBy(() -> StoreInspector.verify(directory, StoreReport.ProgressListener.NONE))
        .hasMessageContaining("in use");
    rig.close();
    assertThat(StoreInspector.verify(directory, StoreReport.ProgressListener.NONE).isSound())
        .isTrue();
    Path sst = rig.ssts(ValueFrame.RUN).get(1);
    DamageRig.flip(sst, DamageRig.offsetOf(sst, 285), 1);
    Files.delete(rig.file("CURRENT"));
    Map<Path, String> before = contents();

    List<Long> read = new ArrayList<>();
    StoreReport report =
        StoreInspector.readBacklog(directory, (table, record) -> read.add(record.sequence()));

    assertThat(read)
        .isEqualTo(DamageRig.sequences(106, 620).stream().filter(n -> n < 281 || n > 290).toList());
    assertThat(report.tables())
        .containsExactly(
            new StoreReport.Table(TABLE, 505, 10, List.of(new SequenceRange(281, 290)), 1));
    assertThat(report.damagedValues()).isEqualTo(1);
    assertThat(report.problems()).hasSize(2);
    assertThat(contents()).isEqualTo(before);
  }

  @Test
  void aRunningStoreIsCheckedWhileItCommitsAndThenSalvaged() throws IOException {
    fill(QueueSettings.Compression.NONE);
    Path sst = rig.ssts(ValueFrame.RUN).get(1);
    withStore(
        store -> {
          List<List<Change>> write = List.of(List.of(state("during", new byte[] {1})));
          assertThat(store.verify((done, total) -> store.commit(write)).isSound()).isTrue();
          DamageRig.flip(sst, DamageRig.offsetOf(sst, 285), 1);
          assertThat(store.verify(StoreReport.ProgressListener.NONE).tables().get(0).missing())
              .isEqualTo(10);
          store.reopen();
          assertThat(store.incidents()).extracting(Incident::lost).containsExactly(10L);
        });
  }

  @Test
  void aCompactionThatMeetsDamageGetsItSalvaged() throws IOException {
    fill(QueueSettings.Compression.NONE);
    Path sst = rig.ssts(ValueFrame.RUN).get(1);
    DamageRig.flip(sst, DamageRig.offsetOf(sst, 285), 1);
    withStore(
        store -> {
          store
              .holder()
              .run(
                  db ->
                      db.rocks()
                          .deleteRange(
                              db.handle(ColumnFamily.RECORDS),
                              StoreKeys.run(2, TABLE, 251),
                              StoreKeys.run(2, TABLE, 252)));
          // The compaction that the flush starts may fail first.
          DatabaseHolder.Task compact =
              database -> {
                database.flush();
                database.rocks().compactRange(database.handle(ColumnFamily.RECORDS));
              };
          assertThatThrownBy(() -> store.holder().run(compact)).isInstanceOf(IOException.class);
          store.reopen();
        });
    rig.start().assertLost(610, new SequenceRange(281, 290));
  }

  /** Three SST files of 200 records, in runs of 10, and 10 more records in the log. */
  private void fill(QueueSettings.Compression compression) throws IOException {
    rig = new DamageRig(directory, QueueFixture.settings(Sizes.GB, compression, 8));
    for (int file = 0; file < 3; file++) {
      rig.start().append(TABLE, 20, 10);
    }
    rig.start().append(TABLE, 1, 10);
    id = rig.queue().id();
    rig.close();
  }

  private static void damage(Path file, String how) throws IOException {
    switch (how) {
      case "zeroed" -> DamageRig.zero(file, 0);
      case "cut" -> DamageRig.truncate(file, Files.size(file) / 3);
      default -> Files.delete(file);
    }
  }

  private static Change state(String key, byte[] value) {
    return new Change.SetState("test", key, value);
  }

  private static long dataBytes(Path sst) throws RocksDBException {
    try (Options options = new Options();
        SstFileReader reader = new SstFileReader(options)) {
      reader.open(sst.toString());
      return reader.getTableProperties().getDataSize();
    }
  }

  private static void purgeFirstLetter(Store store) throws IOException {
    Ledger ledger = store.ledgers().get(TABLE).draft(store.slots().all());
    ledger.account(0).addDeadLetters(-1, 0);
    ledger.account(0).addDiscarded(DiscardReason.PURGED, 1);
    store
        .holder()
        .run(
            database -> {
              database
                  .rocks()
                  .delete(database.handle(ColumnFamily.DEAD_LETTERS), StoreKeys.number(1));
              database.rocks().put(StoreKeys.ledger(TABLE), ledger.encode());
            });
  }

  private Map<Path, String> contents() throws IOException {
    Map<Path, String> contents = new HashMap<>();
    try (Stream<Path> tree = Files.walk(directory)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        contents.put(file, Files.getLastModifiedTime(file) + " " + Files.size(file));
      }
    }
    return contents;
  }

  private interface StoreUse {
    void accept(Store store) throws IOException;
  }

  private void withStore(StoreUse use) throws IOException {
    try (StoreDirectory locked = StoreDirectory.open(directory);
        Store store =
            new Store(locked, QueueSettings.DEFAULTS, DamageRig.DESTINATIONS, BatchSyncer.REAL)) {
      use.accept(store);
    }
  }
}
