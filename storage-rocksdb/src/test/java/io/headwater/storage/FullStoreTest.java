package io.headwater.storage;

import static io.headwater.storage.SteppedQueue.MAIN;
import static io.headwater.storage.SteppedQueue.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Router;
import io.headwater.core.shape.Shaper;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.DiskFiller;
import io.headwater.core.testing.LoopDisk;
import io.headwater.core.testing.Program;
import io.headwater.core.text.Sizes;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.salvage.StoreReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The store alone, on a disk where another program takes every byte and inode that comes free. */
@Tag("slow")
class FullStoreTest {
  @TempDir Path directory;
  private LoopDisk disk;
  private DiskFiller filler;
  private Path root;
  private SteppedQueue store;

  @BeforeEach
  void mount() throws IOException {
    disk = new LoopDisk(directory, directory.resolve("data"), 48L * Sizes.MB, Sizes.KB, 200);
    filler = new DiskFiller(disk.path());
    root = disk.path().resolve("queue");
  }

  @AfterEach
  void unmount() throws IOException {
    if (store != null) {
      store.close();
    }
    if (disk != null) {
      disk.close();
    }
  }

  @Test
  void withNoReserveLeftItStillKeepsItsCursorsAndFreesItsFiles() throws IOException {
    store = new SteppedQueue(root, Sizes.GB);
    for (int round = 0; round < 100; round++) {
      store.append(table(round % 2), 100, 1000);
    }
    store.rest();
    store.close();
    Program.run(directory, "", "find", root.toString(), "-name", "ballast*", "-delete").ok();

    for (int start = 0; start < 10; start++) {
      filler.fill();
      disk.cut();
      store.open();
      assertThat(store.offer(table(0), store.envelope(""), 10)).contains("disk is full");
      assertThat(store.queue().fault()).isNull();
      assertThat(store.queue().verify(StoreReport.ProgressListener.NONE).isSound()).isTrue();
      for (int number = 0; number < 2; number++) {
        assertThat(store.deliver(MAIN, table(number), 500))
            .hasSize(500)
            .startsWith(500L * start + 1);
      }
      if (start % 3 == 2) {
        long usedBefore = store.queue().usedBytes();
        store.pass(1);
        assertThat(store.queue().usedBytes()).isLessThan(usedBefore - Sizes.MB / 2);
      }
      store.close();
      Program.run(directory, "", "find", root.toString(), "-name", "ballast*", "-delete").ok();
    }

    store.open();
    store.rest();
    assertThat(store.queue().usedBytes()).isLessThan(Sizes.MB);
    assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(10_000, 10_000, 0, 0, 0));
    assertThat(store.queue().incidents()).isEmpty();
  }

  @Test
  void aMergedFileIsDeletedWhileTheLogStillHoldsRecords() throws IOException {
    store = new SteppedQueue(root, Sizes.GB);
    for (int start = 0; start < 9; start++) {
      store.append(table(0), 1, 1000);
      store.restart();
      store.rest();
    }
    store.append(table(1), 5, 1000);
    restartOnAFullDisk(1);
    long filesBefore = store.files();

    store.drain(MAIN, table(0));
    store.pass(1);

    assertThat(store.files()).isLessThan(filesBefore);
    assertThat(store.queue().fault()).isNull();
    assertThat(store.deliver(MAIN, table(1), 2)).hasSize(2);

    // The first start with room tells RocksDB of the deletion, and stops before any trimming.
    filler.release();
    store.restart();
    store.restart();
    assertThat(store.drain(MAIN, table(1))).containsExactly(3L, 4L, 5L);
    assertThat(store.queue().incidents()).isEmpty();
  }

  @Test
  void theCursorsOfManyTablesWithLongNamesAllFit() throws IOException {
    store = new SteppedQueue(root, Sizes.GB);
    List<TableName> tables =
        IntStream.range(0, 200)
            .mapToObj(n -> new TableName("a".repeat(250) + "." + "b".repeat(250) + ".t" + n))
            .toList();
    tables.forEach(table -> store.append(table, 1, 10));
    store.rest();
    Program.run(directory, "", "find", root.toString(), "-name", "ballast*", "-delete").ok();
    restartOnAFullDisk(1);

    for (TableName table : tables) {
      assertThat(store.drain(MAIN, table)).hasSize(1);
    }
  }

  @Test
  void restartsSpareTheReserveUntilItCanFreeTheLog() throws IOException {
    store = new SteppedQueue(root, Sizes.GB);
    store.append(table(0), 900, 1000);
    restartOnAFullDisk(5);
    assertThat(root.resolve("ballast")).exists();

    assertThat(store.drain(MAIN, table(0))).hasSize(900);
    store.rest();

    assertThat(store.queue().usedBytes()).isLessThan(600 * Sizes.KB);
    assertThat(root.resolve("ballast")).exists();
  }

  @Test
  void whatAStuckTableSharesItsFilesWithIsFreedToo() throws IOException {
    store = new SteppedQueue(root, Sizes.GB);
    for (int round = 0; round < 50; round++) {
      store.append(table(0), 1, 100);
      store.append(table(1), 100, 1000);
    }
    store.rest();
    restartOnAFullDisk(2);

    store.drain(MAIN, table(1));
    store.rest();

    assertThat(store.queue().usedBytes()).isLessThan(600 * Sizes.KB);
    assertThat(store.drain(MAIN, table(0))).hasSize(50);
  }

  @Test
  void aWriteThatFailsOnTheFullDiskLeavesItDeliveringAndItResumes() throws IOException {
    store = new SteppedQueue(root, Sizes.GB);
    store.append(table(0), 900, 1000);
    filler.fill();
    assertThatThrownBy(() -> store.append(table(0), 100, 1000)).hasCauseInstanceOf(Refusal.class);
    Await.until("the store is open again", () -> store.queue().fault() == null);

    assertThat(store.deliver(MAIN, table(0), 100)).hasSize(100);
    filler.release();
    store.rest();

    assertThat(store.offer(table(0), store.envelope("", MAIN), 10)).isNull();
    assertThat(store.drain(MAIN, table(0))).hasSize(801).startsWith(101L);
  }

  @Test
  void manyDeadLettersArePurged() throws Exception {
    store = new SteppedQueue(root, Sizes.GB);
    Ingest ingest = ingest();
    Intake intake = ingest.begin(new Sender(Protocol.MQTT, "pump"));
    for (int n = 0; n < 3000; n++) {
      intake.add(new Message("nowhere", null, List.of(), "{}".getBytes(UTF_8)));
    }
    intake.commit().join();
    store.restart();
    restartOnAFullDisk(1);

    DeadLetterOperations letters =
        new DeadLetterOperations(
            store.queue(), new Rerouter(ingest(), name -> null), Shaper.of(List.of()));
    assertThat(letters.purge(letter -> true, 10, done -> {})).isEqualTo(10);
    assertThat(store.queue().deadLetters(0, 1, 1).get(0).number()).isEqualTo(11);
    assertThat(letters.purge(letter -> true, Long.MAX_VALUE, done -> {})).isEqualTo(2990);
  }

  @Test
  void aDiskWithBytesAndNoInodesHasNoRoom() throws IOException {
    store = new SteppedQueue(root, Sizes.GB);
    assertThat(store.queue().roomBytes()).isGreaterThan(20 * Sizes.MB);

    filler.takeInodes();
    store.pass(1);

    assertThat(store.queue().roomBytes()).isZero();
    assertThat(store.offer(table(0), store.envelope(""), 10)).contains("disk is full");
  }

  @Test
  void nothingIsDroppedForADiskThatOthersHaveFilled() throws IOException {
    QueueSettings dropping =
        new QueueSettings(16 * Sizes.MB, QueueSettings.Compression.ZSTD, 9, Duration.ZERO, true);
    store = new SteppedQueue(root, dropping, false);
    store.append(table(0), 5000, 1000);
    store.rest();
    long leftBytes = Files.getFileStore(root).getUsableSpace();
    Files.write(disk.path().resolve("other"), new byte[(int) leftBytes - 2 * Sizes.MB]);
    store.pass(1);

    for (int n = 0; store.offer(table(0), store.envelope("", MAIN), 50_000) == null; n++) {
      assertThat(n).isLessThan(100);
    }

    assertThat(store.counts(MAIN).discarded()).isZero();
  }

  @Test
  void aStoreOfFormat1OpensWholeAndIsMigratedOnceThereIsRoom() throws IOException {
    Format1Store.unpack(root);
    filler.fill();
    store = new SteppedQueue(root, Sizes.GB);
    restartOnAFullDisk(3);
    Format1Store.assertWhole(store);

    filler.release();
    store.rest();

    Format1Store.assertWhole(store);
    assertThat(store.offer(table(0), store.envelope(""), 10)).isNull();
  }

  private void restartOnAFullDisk(int times) throws IOException {
    for (int start = 0; start < times; start++) {
      store.close();
      filler.fill();
      store.open();
      store.rest();
    }
  }

  private Ingest ingest() {
    return new Ingest(
        store.queue(),
        new Router(List.of(), null),
        Limits.DEFAULTS,
        WhenFull.BLOCK,
        MachineClock.system());
  }
}
