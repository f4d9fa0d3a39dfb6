package io.headwater.storage.commit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.text.Sizes;
import io.headwater.storage.DamageRig;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.disk.QueueSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class GroupCommitTest {
  private static final QueueSettings NEVER_DUE =
      new QueueSettings(Sizes.GB, QueueSettings.Compression.NONE, 40, Duration.ofHours(1), false);

  @TempDir Path directory;

  @Test
  void withACommitDelayRecordsShareASyncUntilTheyAreWorthOne() throws Exception {
    try (QueueFixture fixture = new QueueFixture(directory, NEVER_DUE)) {
      List<CompletableFuture<Long>> small =
          Stream.generate(() -> append(fixture, DamageRig.TABLE, 200)).limit(500).toList();
      await().during(Duration.ofMillis(200)).until(() -> !small.get(0).isDone());

      assertThat(append(fixture, DamageRig.TABLE, 200 * Sizes.KB).get()).isEqualTo(501);
      assertThat(small).allMatch(CompletableFuture::isDone);
      assertThat(fixture.gate().syncs()).isEqualTo(1);
    }
  }

  @Test
  void onlySendersRecordsWaitForTheDelayAndNotAtAStop() throws Exception {
    try (QueueFixture fixture = new QueueFixture(directory, NEVER_DUE)) {
      Change state = new Change.SetState("test", "key", new byte[] {1});
      fixture.queue().writeForSender(List.of(state)).get();
      fixture.queue().write(List.of(DamageRig.enqueue(DamageRig.TABLE, new byte[1]))).get();

      CompletableFuture<Long> waiting = append(fixture, DamageRig.TABLE, 200);
      fixture.queue().endCommitDelay();
      assertThat(waiting.get()).isEqualTo(2);
      assertThat(append(fixture, DamageRig.TABLE, 200).get()).isEqualTo(3);
    }
  }

  @Test
  void whatPiledUpDuringAStallIsCommittedInOrderAndInBoundedParts() throws Exception {
    try (QueueFixture fixture = new QueueFixture(directory)) {
      fixture.gate().hold();
      append(fixture, DamageRig.TABLE, 1);
      fixture.gate().awaitHeld();
      List<CompletableFuture<Long>> piled =
          Stream.generate(() -> append(fixture, DamageRig.TABLE, Sizes.MB)).limit(8).toList();
      fixture.gate().release();

      assertThat(piled).map(CompletableFuture::join).isEqualTo(DamageRig.sequences(2, 9));
      assertThat(fixture.gate().syncs()).isEqualTo(1 + 4);
    }
  }

  @Test
  void tablesThatBeginInOneCommitEachKeepTheirOwnRecords() throws Exception {
    List<TableName> tables =
        IntStream.range(0, 20).mapToObj(n -> new TableName("main.iot.t" + n)).toList();
    try (QueueFixture fixture = new QueueFixture(directory)) {
      fixture
          .queue()
          .write(tables.stream().map(t -> DamageRig.enqueue(t, t.name().getBytes(UTF_8))).toList())
          .get();
      fixture.restart();
      tables.forEach(
          table -> assertThat(fixture.payloads(table.name())).containsExactly(table.name()));
    }
  }

  private static CompletableFuture<Long> append(QueueFixture fixture, TableName table, int bytes) {
    return fixture.queue().writeForSender(List.of(DamageRig.enqueue(table, new byte[bytes])));
  }
}
