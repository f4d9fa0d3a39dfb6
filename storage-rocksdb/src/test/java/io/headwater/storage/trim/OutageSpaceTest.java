package io.headwater.storage.trim;

import static io.headwater.storage.SteppedQueue.COPY;
import static io.headwater.storage.SteppedQueue.MAIN;
import static io.headwater.storage.SteppedQueue.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Refusal;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.headwater.storage.DamageRig;
import io.headwater.storage.SteppedQueue;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.RocksOptions;
import io.headwater.storage.disk.DiskSpace;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.format.ColumnFamily;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.salvage.StoreInspector;
import io.headwater.storage.salvage.StoreReport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a backlog costs in files and blocks, whatever its rhythm and whoever waits for it. */
@Tag("slow")
class OutageSpaceTest {
  private static final long EMPTY_BYTES = 520 * Sizes.KB;

  @TempDir Path directory;

  @Test
  void aPollerOfManyTablesLeavesFilesInProportionToItsData() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, Sizes.GB)) {
      for (int poll = 0; poll < 100; poll++) {
        for (int number = 0; number < 20; number++) {
          store.append(table(number), 1, 1700);
        }
        store.pass(8);
      }

      assertThat(store.files()).isLessThan(40);
      assertThat(store.drain(MAIN, table(7))).isEqualTo(DamageRig.sequences(1, 100));
    }
  }

  @Test
  void theSmallFilesOfRestartsAreMergedAndEveryBlockIsCounted() throws Exception {
    try (SteppedQueue store = new SteppedQueue(directory, Sizes.GB)) {
      for (int start = 0; start < 40; start++) {
        store.append(table(0), 3, 100);
        store.queue().write(List.of(new Change.AddDeadLetter(DamageRig.letter("odd")))).join();
        store.restart();
        store.rest();
      }

      assertThat(store.files()).isLessThanOrEqualTo(40);
      assertThat(store.queue().usedBytes()).isGreaterThanOrEqualTo(diskUsage());
      assertThat(store.queue().deadLetters(0, 99, Sizes.MB)).hasSize(40);
      assertThat(store.drain(MAIN, table(0))).isEqualTo(DamageRig.sequences(1, 120));
    }
  }

  @Test
  void aDeadDestinationHoldsOnlyItsOwnRecordsOfATable() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, 8 * Sizes.MB)) {
      List<Long> waitedFor = new ArrayList<>();
      for (int round = 0; round < 100; round++) {
        store.append(table(0), store.envelope("", COPY), 1, 100);
        waitedFor.add(store.progress(COPY, table(0)).lastSequence());
        store.queue().admit(table(0), store.envelope("", MAIN), 200_000);
        store.append(table(0), 200, 1000);
        assertThat(store.drain(MAIN, table(0))).hasSize(200);
        store.pass(1);
      }
      store.rest();
      assertThat(store.queue().usedBytes()).isLessThan(EMPTY_BYTES + 100 * Sizes.KB);
      assertThat(store.queue().backlogBytes()).isLessThan(200 * Sizes.KB);

      store.close();
      assertThat(StoreInspector.verify(directory, StoreReport.ProgressListener.NONE).isSound())
          .isTrue();
      store.open();
      assertThat(store.drain(COPY, table(0))).isEqualTo(waitedFor);
      assertThat(store.counts(COPY)).isEqualTo(new RecordCounts(100, 100, 0, 0, 0));
      assertThat(store.queue().incidents()).isEmpty();
    } catch (Refusal e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void aStuckTableHoldsNoSpaceForTheTablesThatShareItsFiles() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, 32 * Sizes.MB)) {
      for (int round = 0; round < 50; round++) {
        store.append(table(0), 1, 100);
        store.append(table(1), 100, 1000);
      }
      store.rest();
      store.drain(MAIN, table(1));
      store.rest();

      assertThat(store.queue().usedBytes()).isLessThan(EMPTY_BYTES + 50 * Sizes.KB);
      assertThat(store.drain(MAIN, table(0))).isEqualTo(DamageRig.sequences(1, 50));
    }
  }

  @Test
  void aClosedLogThatIsGoneIsNoticed() throws Exception {
    try (DamageRig rig = new DamageRig(directory, QueueSettings.DEFAULTS).start()) {
      rig.append(DamageRig.TABLE, 5, 1);
      rig.close();
      Path closed = rig.file(".*\\.log");
      RocksOptions noFlush = new RocksOptions(QueueSettings.Compression.ZSTD, Sizes.GB, true);
      try (RocksDatabase database = RocksDatabase.open(directory.resolve("db"), noFlush, null)) {
        byte[] ledger = StoreKeys.ledger(DamageRig.TABLE);
        database.rocks().put(ledger, database.get(ColumnFamily.META, ledger));
      }
      Files.delete(closed);

      rig.start().assertLost(5, new SequenceRange(1, 5));
    }
  }

  @Test
  void anIdleQueueNoticesSpaceThatWasFreedBehindItsBack() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, 4 * Sizes.MB)) {
      Path kept = Files.createDirectories(directory.resolve("damaged/000001")).resolve("file");
      Files.write(kept, new byte[4 * Sizes.MB]);
      store.pass(3600);
      assertThat(store.queue().roomBytes()).isZero();

      Files.delete(kept);
      store.pass(60);

      assertThat(store.queue().roomBytes()).isPositive();
    }
  }

  @Test
  void anIndexThatWouldOutgrowTheHeapLeavesNoRoom() throws IOException {
    DiskSpace space = new DiskSpace(directory, Sizes.GB);
    space.measure();
    space.setExtents(DiskSpace.MOST_EXTENTS / 3);
    assertThat(space.roomAfter(0)).isPositive();
    space.setExtents(DiskSpace.MOST_EXTENTS);
    assertThat(space.roomAfter(0)).isNegative();
  }

  private long diskUsage() throws IOException, InterruptedException {
    Process du = new ProcessBuilder("du", "-sk", directory.toString()).start();
    String output = new String(du.getInputStream().readAllBytes(), UTF_8);
    assertThat(du.waitFor()).isZero();
    return Long.parseLong(output.split("\\s", 2)[0]) * Sizes.KB;
  }
}
