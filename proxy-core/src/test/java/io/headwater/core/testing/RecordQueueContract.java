package io.headwater.core.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.headwater.core.disk.ByteWriter;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Priority;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.FiledDeadLetter;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.PriorityMix;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The promises of {@link RecordQueue}. Each implementation's tests extend it. */
public abstract class RecordQueueContract {
  private static final String MAIN = TestQueue.DESTINATION;
  private static final String COPY = "copy";
  private static final TableName TABLE = new TableName("main.iot.readings");
  private static final TableName OTHER = new TableName("main.iot.other");
  private static final Envelope PLAIN = TestQueue.envelope("a");

  private TestQueue store;

  /** An empty queue, small enough to fill quickly. */
  protected abstract TestQueue open(List<String> destinations) throws IOException;

  @BeforeEach
  void openQueue() throws IOException {
    store = open(List.of(MAIN, COPY));
  }

  @AfterEach
  void closeQueue() throws IOException {
    store.close();
  }

  @Test
  void numbersEachTableFromOneWithNoGapAcrossARestart() throws IOException {
    byte[] two = new ByteWriter(8).sized(new byte[] {'a'}).sized(new byte[] {'b'}).toArray();
    RecordId id = new RecordId(new UUID(1, 1), 7);

    assertThat(store.write(new Change.Enqueue(TABLE, new RecordGroup(id, PLAIN, 2, two))))
        .isEqualTo(1);
    assertThat(store.append(OTHER, PLAIN, "x")).isEqualTo(1);
    store.restart();

    assertThat(store.write(state("k"), record("c"), record("d"))).isEqualTo(3);
    assertThat(store.write(state("k"))).isEqualTo(RecordQueue.NO_SEQUENCE);
    assertThat(store.payloads(TABLE.name())).containsExactly("a", "b", "c", "d");
    assertThat(store.records(TABLE.name())).extracting(QueuedRecord::id).startsWith(id, id.plus(1));
  }

  @Test
  void keepsEveryPartOfAnEnvelopeAcrossARestartAndReadsWithinLimits() throws IOException {
    Envelope full =
        new Envelope(
            new Sender(Protocol.KAFKA, "prodücer").at("10.0.0.7"),
            "topic 🌡",
            List.of(new Header(Envelope.KEY_HEADER, new byte[] {0, -1}), Header.of("unit", "°C")),
            new Routing(
                "x.y.z", "tele/#", RawFormat.RAW, List.of(store.queue().destinationKey(MAIN), "7")),
            new Receipt(-5, new UUID(7, 8), Long.MAX_VALUE, Receipt.ClockState.UNSYNCED));
    List<QueuedRecord> written = new ArrayList<>();
    List<Change> changes = new ArrayList<>();
    for (Envelope envelope : List.of(PLAIN, full, full, PLAIN)) {
      RecordId id = new RecordId(new UUID(1, written.size() / 3), 100 - written.size());
      byte[] payload = {(byte) written.size()};
      written.add(new QueuedRecord(written.size() + 1, id, envelope, payload));
      changes.add(new Change.Enqueue(TABLE, RecordGroup.of(id, envelope, payload)));
    }
    store.queue().write(changes).join();

    store.restart();

    assertThat(store.records(TABLE.name())).usingRecursiveComparison().isEqualTo(written);
    assertThat(store.queue().read(TABLE, 2, 2, 1000))
        .extracting(QueuedRecord::sequence)
        .containsExactly(2L, 3L);
    assertThat(store.queue().read(TABLE, 3, 9, 0))
        .extracting(QueuedRecord::sequence)
        .containsExactly(3L);
    assertThat(store.queue().read(TABLE, 5, 9, 1000)).isEmpty();
  }

  @Test
  void showsAndAnswersWritesOnlyAfterTheirSyncAndInOrder() {
    List<Object> events = new CopyOnWriteArrayList<>();
    store.queue().onAppend(table -> events.add(table));
    store.gate().hold();
    CompletableFuture<?> first =
        store.queue().writeForSender(List.of(record("a"))).thenAccept(events::add);
    store.gate().awaitHeld();
    CompletableFuture<?> second = store.queue().write(List.of(record("b"))).thenAccept(events::add);

    assertThat(events).isEmpty();
    assertThat(store.records(TABLE.name())).isEmpty();
    assertThat(store.counts()).isEqualTo(RecordCounts.ZERO);

    store.gate().release();
    CompletableFuture.allOf(first, second).join();
    store.write(state("no record"));

    assertThat(events).containsExactly(TABLE, 1L, TABLE, 2L);
  }

  @Test
  void aFailedSyncFailsTheWritesBehindItAndThenTheQueueRecovers() {
    store.gate().hold();
    CompletableFuture<Long> first = store.queue().write(List.of(record("a")));
    store.gate().awaitHeld();
    CompletableFuture<Long> second = store.queue().write(List.of(record("b")));

    store.gate().fail();

    assertRefused(first::join, Refusal.Kind.UNAVAILABLE);
    assertRefused(second::join, Refusal.Kind.UNAVAILABLE);
    assertRefused(() -> store.queue().admit(TABLE, PLAIN, 1), Refusal.Kind.UNAVAILABLE);
    store.gate().release();
    store.awaitWritable();
    assertThat(store.write(record("c"))).isEqualTo(1);
    assertThat(store.payloads(TABLE.name())).containsExactly("c");
  }

  @Test
  void aRefusedWriteThatWasStoredAllTheSameIsThereWhole() throws IOException {
    store.gate().failAfterWriting();
    assertRefused(() -> store.write(record("a"), state("k")), Refusal.Kind.UNAVAILABLE);

    store.restart();

    assertThat(store.payloads(TABLE.name())).containsExactly("a");
    assertThat(store.queue().state("test")).containsOnlyKeys("k");
  }

  @Test
  void aClosedQueueRefusesWrites() throws IOException {
    RecordQueue closed = store.queue();
    store.restart();

    assertRefused(() -> closed.write(List.of(record("a"))).join(), Refusal.Kind.UNAVAILABLE);
  }

  @Test
  void aWriteWithAnInvalidChangeLeavesNothingAndStopsNoOther() throws IOException {
    Envelope forNobody = PLAIN.toOnly(List.of("7"));
    for (Change invalid :
        List.of(
            deliver(MAIN, 1, 2, 0),
            deliver("unknown", 1, 1, 0),
            TestQueue.enqueue(TABLE, forNobody, "{}"),
            new Change.PurgeDeadLetter(new FiledDeadLetter(9, MAIN, kept(PLAIN))))) {
      assertRefused(
          () ->
              store.write(record("a"), state("k"), new Change.AddDeadLetter(kept(PLAIN)), invalid),
          Refusal.Kind.UNAVAILABLE);
    }

    assertThat(store.queue().progress(MAIN)).isEmpty();
    assertThat(store.queue().state("test")).isEmpty();
    assertThat(store.deadLetters()).isEmpty();
    assertThat(store.write(record("b"))).isEqualTo(1);
  }

  @Test
  void aFullQueueAdmitsNothingAndSaysWhyButStillSettles() throws Refusal {
    store.queue().admit(TABLE, PLAIN, 100);
    store.queue().admitDeadLetter(null, PLAIN.sender(), 100);
    assertThat(store.queue().hasSpareRoomForDeadLetter(PLAIN.sender(), 100)).isTrue();
    assertThat(store.queue().pushback()).isNull();
    store.write(record("a"));

    store.fill();

    assertRefused(() -> store.queue().admit(TABLE, PLAIN, 1), Refusal.Kind.FULL);
    assertRefused(() -> store.queue().admitDeadLetter(null, PLAIN.sender(), 1), Refusal.Kind.FULL);
    assertThat(store.queue().hasSpareRoomForDeadLetter(PLAIN.sender(), Sizes.GB)).isFalse();
    assertThat(store.queue().pushback()).isEqualTo("the queue is full");
    assertThat(store.queue().hasRoomForRejections()).isTrue();
    store.write(deliver(MAIN, 1, 1, 0));
    assertThat(progress(MAIN).counts()).isEqualTo(new RecordCounts(1, 1, 0, 0, 0));
  }

  @Test
  void settlingTwiceCountsOnce() throws IOException {
    appendTen();
    DeadLetter letter = rejected(7);
    Change deliver =
        new Change.Deliver(MAIN, TABLE, new SequenceRange(5, 8), 0, List.of(letter), Set.of());

    store.write(deliver, deliver);
    store.restart();

    assertThat(store.counts()).isEqualTo(new RecordCounts(10, 3, 6, 1, 0));
    assertThat(progress(MAIN).cursor()).isEqualTo(1);
    assertThat(store.deadLetters()).usingRecursiveComparison().isEqualTo(List.of(letter));
  }

  @Test
  void eachDestinationHasItsOwnCursorAndCountsOnlyItsOwnRecords() {
    store.append(TABLE, store.routed("", COPY), "1");
    assertThat(progress(MAIN).cursor()).as("with nothing of its own to wait for").isEqualTo(2);
    store.append(TABLE, store.routed(""), "2");
    store.append(TABLE, store.routed("", COPY), "3");
    store.append(TABLE, store.routed("", MAIN), "4", "5");
    assertThat(progress(MAIN).hasOthersRecords()).isTrue();

    store.write(deliver(MAIN, 2, 4, 1));

    assertThat(progress(MAIN).counts()).isEqualTo(new RecordCounts(3, 2, 1, 0, 0));
    assertThat(progress(MAIN).cursor()).isEqualTo(5);
    assertThat(progress(COPY).counts()).isEqualTo(new RecordCounts(3, 0, 3, 0, 0));
    assertThat(progress(COPY).cursor()).isEqualTo(1);
  }

  @Test
  void dropsAndDiscardsAreCountedByReasonAndAWithdrawalIsNot() {
    store.append(TABLE, store.routed("", MAIN), "1", "2");
    store.append(TABLE, store.routed("", COPY), "3");
    store.append(TABLE, store.routed("", MAIN), "4", "5", "6");

    store.write(
        new Change.Drop(TABLE, PLAIN.routing(), 7),
        new Change.Discard(
            MAIN, TABLE, new SequenceRange(1, 4), Change.Discard.UNKNOWN, DiscardReason.CLEARED),
        new Change.Withdraw(MAIN, TABLE, new SequenceRange(4, 5), 0, OTHER));

    assertThat(progress(MAIN).counts()).isEqualTo(new RecordCounts(11, 0, 1, 0, 10));
    assertThat(progress(MAIN).discards())
        .isEqualTo(Map.of(DiscardReason.QUEUE_FULL, 7L, DiscardReason.CLEARED, 3L));
    assertThat(progress(COPY).counts()).isEqualTo(new RecordCounts(8, 0, 1, 0, 7));
  }

  @Test
  void aDeadLetterIsKeptOnceUntilItIsReleasedOrPurged() throws IOException {
    Change forAll = new Change.AddDeadLetter(kept(PLAIN));
    store.write(forAll, new Change.AddDeadLetter(kept(store.routed("", COPY))), forAll);
    store.restart();
    List<FiledDeadLetter> filed = store.filedLetters();

    assertThat(filed).extracting(FiledDeadLetter::destination).containsExactly(MAIN, COPY, MAIN);
    assertThat(store.queue().lastDeadLetter()).isGreaterThanOrEqualTo(filed.get(2).number());
    assertThat(store.queue().deadLetters(0, 2, Long.MAX_VALUE)).hasSize(2);
    assertThat(store.queue().deadLetters(filed.get(0).number(), 9, 0))
        .extracting(FiledDeadLetter::destination)
        .containsExactly(COPY);
    assertThat(store.queue().progress(MAIN)).extracting(TableProgress::table).containsOnlyNulls();

    store.write(
        new Change.ReplayDeadLetter(filed.get(0)), new Change.PurgeDeadLetter(filed.get(2)));

    assertThat(store.deadLetters()).hasSize(1);
    assertThat(store.counts(MAIN)).isEqualTo(new RecordCounts(1, 0, 0, 0, 1));
    assertThat(store.counts(COPY)).isEqualTo(new RecordCounts(1, 0, 0, 1, 0));
  }

  @Test
  void sideStateIsKeptApartByNamespaceAndCanBeRemoved() throws IOException {
    store.write(
        new Change.SetState("a", "kept", new byte[] {1}),
        new Change.SetState("a", "gone", new byte[] {2}),
        new Change.SetState("ab", "other", new byte[] {3}),
        new Change.SetState("a", "gone", null));

    store.restart();

    assertThat(store.queue().state("a"))
        .containsOnlyKeys("kept")
        .containsEntry("kept", new byte[] {1});
  }

  @Test
  void recordsThatGoAheadCountOnceThroughARepeatARestartAndAProbe() throws IOException {
    appendTen();
    Change ahead = alarms(2, 8, List.of(rejected(4)));
    store.write(ahead);
    store.write(ahead);
    store.restart();
    store.write(deliver(MAIN, 6, 6, 0));
    assertThat(store.counts()).isEqualTo(new RecordCounts(10, 3, 6, 1, 0));

    store.write(deliver(MAIN, 1, 9, 4));

    assertThat(store.counts()).isEqualTo(new RecordCounts(10, 8, 1, 1, 0));
    assertThat(progress(MAIN).ahead()).isEmpty();
  }

  @Test
  void aClearThatCrossesRecordsThatWentAheadCountsEachOnce() {
    appendTen();
    store.write(alarms(2, 4, List.of()));
    store.write(new Change.Discard(MAIN, TABLE, new SequenceRange(1, 6), 0, DiscardReason.CLEARED));
    store.write(alarms(6, 8, List.of()));

    assertThat(store.counts()).isEqualTo(new RecordCounts(10, 3, 3, 0, 4));
  }

  @Test
  void newPrioritiesAreAnnouncedAndHoldForRecordsAlreadyQueued() {
    appendTen();
    store.write(alarms(2, 4, List.of()));
    List<TableName> announced = new CopyOnWriteArrayList<>();
    store.queue().onAppend(announced::add);
    Priorities priorities =
        new Priorities(Map.of("alarms", Priority.HIGH, "readings", Priority.LOW), null);

    store.prioritize(priorities);

    assertThat(announced).containsExactly(TABLE);
    assertThat(store.queue().priorities()).isEqualTo(priorities);
    PriorityMix mix = store.queue().mix(MAIN, progress(MAIN), priorities, 1);
    assertThat(mix.highRoutes()).containsExactly("alarms");
    assertThat(List.of(6L, 8L, 10L)).allMatch(mix.high()::contains);
    assertThat(mix.firstLower()).isEqualTo(1);
    assertThat(mix.lower()).isEqualTo(Priority.LOW);
    assertThat(store.queue().mix(COPY, progress(COPY), priorities, 1).highRoutes()).isEmpty();
  }

  @Test
  void aHighRecordAmongManyIsLocatedCloselyAlsoAfterARestart() throws IOException {
    String[] readings = Collections.nCopies(10_000, "{}").toArray(String[]::new);
    Priorities priorities = new Priorities(Map.of("alarms", Priority.HIGH), null);
    store.prioritize(priorities);
    store.append(TABLE, store.routed("readings", MAIN), readings);
    long sent = store.append(TABLE, store.routed("alarms", MAIN), "{}");
    store.write(
        new Change.Deliver(
            MAIN, TABLE, new SequenceRange(sent, sent), 0, List.of(), Set.of("alarms")));
    store.append(TABLE, store.routed("readings", MAIN), readings);
    store.restart();
    long alarm = store.append(TABLE, store.routed("alarms", MAIN), "{}");

    store.restart();
    store.prioritize(priorities);

    SequenceSet high = store.queue().mix(MAIN, progress(MAIN), priorities, 1).high();
    assertThat(high.contains(alarm)).isTrue();
    assertThat(high.size()).isLessThan(2000);
  }

  /** Ten records for {@code main}: the odd ones are readings, and the even ones alarms. */
  private void appendTen() {
    store.write(
        IntStream.rangeClosed(1, 10)
            .mapToObj(
                n ->
                    TestQueue.enqueue(
                        TABLE, store.routed(n % 2 == 0 ? "alarms" : "readings", MAIN), "{}"))
            .toArray(Change[]::new));
  }

  private TableProgress progress(String destination) {
    return store.queue().progress(destination, TABLE);
  }

  private DeadLetter rejected(int sequence) {
    QueuedRecord bad = store.records(TABLE.name()).get(sequence - 1);
    return new DeadLetter(
        bad.id(), bad.envelope(), TABLE, sequence, bad.payload(), DeadLetter.Cause.REJECTED, "why");
  }

  private static DeadLetter kept(Envelope envelope) {
    RecordId id = new RecordId(UUID.randomUUID(), 1);
    return new DeadLetter(id, envelope, null, 0, new byte[1], DeadLetter.Cause.NO_TABLE, "why");
  }

  private static Change record(String payload) {
    return TestQueue.enqueue(TABLE, PLAIN, payload);
  }

  private static Change state(String key) {
    return new Change.SetState("test", key, new byte[1]);
  }

  private static Change deliver(String destination, long first, long last, long others) {
    return new Change.Deliver(
        destination, TABLE, new SequenceRange(first, last), others, List.of(), Set.of());
  }

  private static Change alarms(long first, long last, List<DeadLetter> rejected) {
    return new Change.Deliver(
        MAIN,
        TABLE,
        new SequenceRange(first, last),
        (last - first) / 2,
        rejected,
        Set.of("alarms"));
  }

  private static void assertRefused(ThrowingCallable call, Refusal.Kind kind) {
    Throwable thrown = catchThrowable(call);
    assertThat(thrown instanceof CompletionException ? thrown.getCause() : thrown)
        .isInstanceOfSatisfying(Refusal.class, why -> assertThat(why.kind()).isEqualTo(kind));
  }
}
