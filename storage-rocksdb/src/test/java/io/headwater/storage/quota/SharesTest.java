package io.headwater.storage.quota;

import static io.headwater.storage.SteppedQueue.COPY;
import static io.headwater.storage.SteppedQueue.MAIN;
import static io.headwater.storage.SteppedQueue.table;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Router;
import io.headwater.core.shape.Shaper;
import io.headwater.core.text.Sizes;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.SteppedQueue;
import io.headwater.storage.disk.QueueSettings;
import io.headwater.storage.ledger.Ledgers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each sender's share of the dead letters and of the table places. */
class SharesTest {
  private static final long QUOTA = 16 * Sizes.MB;
  private static final int PLACES = 80;
  private static final String GARBAGE = "x".repeat(10_000);

  @TempDir Path directory;
  private SteppedQueue store;
  private Ingest ingest;

  @BeforeEach
  void open() throws IOException {
    store =
        new SteppedQueue(
            directory, QueueFixture.settings(QUOTA, QueueSettings.Compression.ZSTD, PLACES), false);
    restart();
  }

  @AfterEach
  void close() throws IOException {
    store.close();
  }

  @Test
  void oneDevicesDeadLettersLeaveRoomForItsNeighboursEvenAfterRestarts() throws IOException {
    for (int start = 0; start < 8; start++) {
      countTaken(n -> send("babbler", "10.0.0.1", table(0), GARBAGE));
      restart();
    }

    assertThat(store.queue().deadLetterBytes()).isBetween(QUOTA * 45 / 1000, QUOTA * 55 / 1000);
    assertThat(send("pump", "10.0.0.1", table(0), GARBAGE))
        .isInstanceOf(Verdict.DeadLettered.class);
  }

  @Test
  void aNewClientIdIsNoNewShareOfTheDeadLetters() throws Exception {
    countTaken(n -> send("id-" + n, "10.0.0.1", table(0), GARBAGE));
    restart();

    assertThat(send("new", "10.0.0.1", table(0), GARBAGE)).isInstanceOf(Verdict.Refused.class);
    assertThat(send("pump", "10.0.0.2", table(0), GARBAGE))
        .isInstanceOf(Verdict.DeadLettered.class);
    purge();
    assertThat(send("new", "10.0.0.1", table(0), GARBAGE)).isInstanceOf(Verdict.DeadLettered.class);
  }

  @Test
  void aBacklogOfRejectedRecordsTakesNeitherTheRoomNorTheRecordsOfANeighbour() throws IOException {
    for (int n = 0; n < 200; n++) {
      send("id-" + n, "10.0.0.1", table(0), "{\"s\":\"" + GARBAGE + "\"}");
    }
    send("pump", "10.0.0.2", table(0), "{}");
    rejectAll(table(0));

    assertThat(store.queue().deadLetterBytes()).isGreaterThan(QUOTA / 10);
    assertThat(send("id-199", "10.0.0.1", table(0), "{}")).isInstanceOf(Verdict.Refused.class);
    assertThat(send("pump", "10.0.0.2", table(0), "{}")).isInstanceOf(Verdict.Accepted.class);
    assertThat(send("pump", "10.0.0.2", table(0), "{\"cut"))
        .isInstanceOf(Verdict.DeadLettered.class);
  }

  @Test
  void aNewClientIdDoesNotEndABan() throws IOException {
    for (int n = 0; n < 200; n++) {
      send("large", "10.0.0.3", table(0), "{\"s\":\"" + GARBAGE + "\"}");
    }
    for (int n = 0; n < 20; n++) {
      send("id-" + n, "10.0.0.1", table(0), "{}");
    }
    rejectAll(table(0));

    assertThat(send("new", "10.0.0.1", table(0), "{}")).isInstanceOf(Verdict.Refused.class);
  }

  @Test
  void aNewClientIdIsNoNewShareOfTheTablesAndEmptyOnesGiveTheirPlacesBack() throws Exception {
    long begun = countTaken(n -> send("id-" + n, "10.0.0.1", table(n), "{}"));
    assertThat(begun).isEqualTo(PLACES * 2 / 3);
    restart();
    assertThat(send("new", "10.0.0.1", table(900), "{}")).isInstanceOf(Verdict.DeadLettered.class);
    assertThat(send("pump", "10.0.0.2", table(901), "{}")).isInstanceOf(Verdict.Accepted.class);

    for (int n = 0; n < begun; n++) {
      settle(table(n));
    }

    assertThat(countTaken(n -> send("id-" + n, "10.0.0.1", table(1000 + n), "{}")))
        .isEqualTo((PLACES - 1) * 2 / 3);
  }

  @Test
  void oneDeviceLeavesTablesForANeighbourAtItsAddress() {
    assertThat(countTaken(n -> send("babbler", "10.0.0.1", table(n), "{}"))).isEqualTo(PLACES / 2);
    assertThat(send("pump", "10.0.0.1", table(900), "{}")).isInstanceOf(Verdict.Accepted.class);
  }

  @Test
  void idleTablesLeaveTheMemoryAndReturnWithTheirSequencesAndCounts() throws IOException {
    int tables = 2 * Ledgers.IDLE_TABLES;
    for (int n = 0; n < tables; n++) {
      Change record = SteppedQueue.record(table(n), store.envelope("", MAIN), 1, 8);
      store.queue().write(List.of(record, delivery(MAIN, table(n), 1, List.of()))).join();
    }
    assertThat(store.queue().progress(MAIN)).hasSizeLessThan(tables * 2 / 3);
    assertThat(store.progress(MAIN, table(0)).lastSequence()).isZero();

    send("pump", "10.0.0.2", table(0), "{}");
    assertThat(store.progress(MAIN, table(0)).cursor()).isEqualTo(2);
    assertThat(store.progress(MAIN, table(0)).counts()).isEqualTo(new RecordCounts(2, 1, 1, 0, 0));
    assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(tables + 1, tables, 1, 0, 0));
    restart();
    assertThat(store.queue().progress(MAIN)).hasSizeLessThan(tables * 2 / 3);
    assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(tables + 1, tables, 1, 0, 0));
    assertThat(store.queue().incidents()).isEmpty();
  }

  @Test
  void theNamesThatAreKeptForGoodAreSharedOutToo() throws IOException {
    Envelope plain = store.envelope("", MAIN);
    Sender babbler = new Sender(Protocol.MQTT, "babbler").at("10.0.0.1");
    Envelope envelope = new Envelope(babbler, "", List.of(), plain.routing(), plain.receipt());
    List<Change> changes = new ArrayList<>();
    for (int n = 0; n < TableLimiter.MOST_FORGOTTEN / 2 + 2 * Ledgers.IDLE_TABLES; n++) {
      changes.add(SteppedQueue.record(table(n), envelope, 1, 8));
      changes.add(delivery(MAIN, table(n), 1, List.of()));
    }
    store.queue().write(changes).join();
    restart();

    assertThat(send("babbler", "10.0.0.1", table(-1), "{}"))
        .isInstanceOf(Verdict.DeadLettered.class);
    assertThat(send("babbler", "10.0.0.1", table(1), "{}")).isInstanceOf(Verdict.Accepted.class);
    assertThat(send("pump", "10.0.0.1", table(-1), "{}")).isInstanceOf(Verdict.Accepted.class);
  }

  private void restart() throws IOException {
    store.restart();
    ingest =
        new Ingest(
            store.queue(),
            new Router(List.of(), null),
            Limits.DEFAULTS,
            WhenFull.BLOCK,
            MachineClock.system());
  }

  /** Sends until the outcome is no longer that of the first. */
  private static long countTaken(IntFunction<Verdict> send) {
    Verdict first = send.apply(0);
    int taken = 1;
    while (!(first instanceof Verdict.Refused)
        && send.apply(taken).getClass() == first.getClass()) {
      taken++;
    }
    return taken;
  }

  private Verdict send(String device, String address, TableName table, String payload) {
    Intake intake = ingest.begin(new Sender(Protocol.MQTT, device).at(address));
    Verdict verdict =
        intake.add(new Message(table.name(), null, List.of(), payload.getBytes(UTF_8)));
    intake.commit().join();
    return verdict;
  }

  private void settle(TableName table) {
    for (String destination : List.of(MAIN, COPY)) {
      store.queue().write(List.of(delivery(destination, table, 1, List.of()))).join();
    }
  }

  private void rejectAll(TableName table) throws IOException {
    List<DeadLetter> letters = new ArrayList<>();
    for (QueuedRecord one : store.queue().read(table, 1, Integer.MAX_VALUE, Long.MAX_VALUE)) {
      letters.add(
          new DeadLetter(
              one.id(),
              one.envelope(),
              table,
              one.sequence(),
              one.payload(),
              DeadLetter.Cause.REJECTED,
              "no"));
    }
    store.queue().write(List.of(delivery(MAIN, table, letters.size(), letters))).join();
  }

  private void purge() throws IOException, Refusal {
    new DeadLetterOperations(
            store.queue(), new Rerouter(ingest, name -> null), Shaper.of(List.of()))
        .purge(letter -> true, Long.MAX_VALUE, done -> {});
  }

  private static Change delivery(String to, TableName table, long last, List<DeadLetter> rejected) {
    return new Change.Deliver(to, table, new SequenceRange(1, last), 0, rejected, Set.of());
  }
}
