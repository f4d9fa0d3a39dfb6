package io.headwater.storage.salvage;

import static io.headwater.storage.DamageRig.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.queue.Change;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.text.Sizes;
import io.headwater.storage.DamageRig;
import io.headwater.storage.database.RocksDatabase;
import io.headwater.storage.database.RocksOptions;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.format.LastCommitMarker;
import io.headwater.storage.format.RunWriter;
import io.headwater.storage.format.StoreKeys;
import io.headwater.storage.format.StoredState;
import io.headwater.storage.rocksfile.LogFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

@Tag("slow")
class WalDamageTest {
  private static final int BLOCK = 32 * 1024;

  @TempDir Path directory;
  private DamageRig rig;
  private Path wal;
  private UUID id;

  @BeforeEach
  void start() throws IOException {
    rig = new DamageRig(directory, QueueSettings.DEFAULTS).start();
    wal = rig.file(".*\\.log");
    id = rig.queue().id();
  }

  @AfterEach
  void close() throws IOException {
    rig.close();
  }

  @Test
  void aFlippedByteCostsOneRunAndTheLogIsKept() throws IOException {
    appendOneByOne(100);
    DamageRig.flip(wal, DamageRig.offsetOf(wal, 40), 1);
    byte[] damaged = Files.readAllBytes(wal);

    rig.start().assertLost(100, new SequenceRange(40, 40));
    assertThat(rig.incident().moreMayBeMissing()).isFalse();
    assertThat(rig.queue().id()).isEqualTo(id);
    assertThat(Path.of(rig.incident().keptIn()).resolve(wal.getFileName()))
        .hasBinaryContent(damaged);
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 30})
  void aZeroedHeaderHidesNothing(int zeros) throws IOException {
    List<Long> starts = appendOneByOne(100);
    DamageRig.overwrite(wal, starts.get(39), new byte[zeros]);
    rig.start().assertLost(100);
  }

  @Test
  void aDamagedLengthInTheLastBlockIsNotTakenForATornTail() throws IOException {
    List<Long> starts = appendOneByOne(10);
    Files.delete(directory.resolve("db/WITNESS"));
    DamageRig.flip(wal, starts.get(4) + 5, 0x40);
    rig.start().assertLost(10);
  }

  @Test
  void aZeroedBlockCostsOnlyTheRunsInIt() throws IOException {
    List<Long> starts = appendOneByOne(100);
    long first = starts.stream().filter(start -> start < BLOCK).count();
    long last = starts.stream().filter(start -> start < 2 * BLOCK).count();
    DamageRig.overwrite(wal, BLOCK, new byte[BLOCK]);
    rig.start().assertLost(100, new SequenceRange(first, last));
  }

  @Test
  void theOtherRunsOfOneLargeCommitSurvive() throws IOException {
    rig.append(TABLE, 1, 400);
    rig.close();
    // A run closes at 64 KB, which is 66 records. This block has the second one's start.
    DamageRig.overwrite(wal, 2 * BLOCK, new byte[BLOCK]);
    rig.start().assertLost(400, new SequenceRange(1, 132));
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 15, 500})
  void aTornWriteThatWasNeverAcknowledgedRaisesNoAlarm(int written) throws IOException {
    rig.append(TABLE, 5, 1);
    byte[] lastCommit = Files.readAllBytes(directory.resolve("db/WITNESS"));
    long start = appendOneByOne(1).get(0);
    Files.write(directory.resolve("db/WITNESS"), lastCommit);
    DamageRig.truncate(wal, start + written);

    assertThat(rig.start().waiting(TABLE)).isEqualTo(DamageRig.sequences(1, 5));
    assertThat(rig.incidents()).isEmpty();
    assertThat(rig.queue().id()).isEqualTo(id);
  }

  /** The last commit's marker tells a write that was acknowledged from one that was not. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void zerosForTheLastWriteRaiseAnAlarmOnlyIfItWasSynced(boolean wasSynced) throws IOException {
    rig.append(TABLE, 1, 1);
    byte[] lastCommit = Files.readAllBytes(directory.resolve("db/WITNESS"));
    long start = appendOneByOne(1).get(0);
    if (!wasSynced) {
      Files.write(directory.resolve("db/WITNESS"), lastCommit);
    }
    DamageRig.zero(wal, start);

    assertThat(rig.start().waiting(TABLE)).isEqualTo(DamageRig.sequences(1, 1));
    assertThat(rig.incidents()).hasSize(wasSynced ? 1 : 0);
    assertThat(rig.queue().id().equals(id)).isEqualTo(!wasSynced);
  }

  @Test
  void zerosPastTheLastSyncedPageAreDamageEvenWithNoLastCommitMarker() throws IOException {
    List<Long> starts = appendOneByOne(10);
    Files.delete(directory.resolve("db/WITNESS"));
    DamageRig.zero(wal, starts.get(2));

    assertThat(rig.start().incident().moreMayBeMissing()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"cut, 6", "zeroed, 6", "zeroed, 0", "deleted, 0"})
  void aLostTailIsAdmittedAndEndsTheIdentity(String how, int left) throws IOException {
    List<Long> starts = appendOneByOne(10);
    switch (how) {
      case "cut" -> DamageRig.truncate(wal, starts.get(left));
      case "zeroed" -> DamageRig.zero(wal, starts.get(left));
      default -> Files.delete(wal);
    }
    rig.start().assertLost(left);
    assertThat(rig.incident().moreMayBeMissing()).isTrue();
    assertThat(rig.queue().id()).isNotEqualTo(id);
  }

  @Test
  void aTornWriteInAnOlderLogThatAFullDiskKeptIsNotDamage() throws Exception {
    rig.append(TABLE, 5, 1);
    long start = appendOneByOne(1).get(0);
    DamageRig.truncate(wal, start + 500);
    RocksOptions diskIsFull = new RocksOptions(QueueSettings.Compression.ZSTD, Sizes.GB, true);
    try (RocksDatabase database = RocksDatabase.open(directory.resolve("db"), diskIsFull, null)) {
      for (String key : List.of("a", "b")) {
        database
            .rocks()
            .put(StoreKeys.state("test", key), new StoredState("test", key, new byte[1]).encode());
      }
      LastCommitMarker lastCommit =
          new LastCommitMarker(database.rocks().getLatestSequenceNumber(), 5, 0);
      Files.write(directory.resolve("db/WITNESS"), lastCommit.encode());
    }
    assertThat(wal).exists();
    assertThat(rig.start().incidents()).isEmpty();
  }

  @Test
  void aPayloadIsNeverTakenForAStoredValue() throws IOException {
    RunWriter forged = new RunWriter(DamageRig.OTHER, 1);
    forged.add(((Change.Enqueue) DamageRig.enqueue(DamageRig.OTHER, new byte[9])).group());
    byte[] batch;
    try (WriteBatch write = new WriteBatch()) {
      write.put(forged.key(1), forged.value(1));
      batch = write.data();
    } catch (RocksDBException e) {
      throw new IOException(e);
    }
    rig.append(TABLE, 2, 1);
    long start = Files.size(wal);
    byte[] payload = LogFile.encode(List.of(batch, batch));
    rig.write(DamageRig.enqueue(TABLE, payload));
    appendOneByOne(2);
    DamageRig.overwrite(wal, start, new byte[(int) (DamageRig.offsetOf(wal, payload) - start)]);

    rig.start().assertLost(5, new SequenceRange(3, 3));
    assertThat(rig.fixture().records(DamageRig.OTHER.name())).isEmpty();
  }

  /** Closes the store, and returns where each record's commit starts. */
  private List<Long> appendOneByOne(int records) throws IOException {
    List<Long> starts = new ArrayList<>();
    for (int i = 0; i < records; i++) {
      starts.add(Files.size(wal));
      rig.append(TABLE, 1, 1);
    }
    rig.close();
    return starts;
  }
}
