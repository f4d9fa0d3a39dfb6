package io.headwater.core.forward;

import static io.headwater.core.testing.TestQueue.DESTINATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.model.Priority;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.testing.Intercepted;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The forwarder in simulated time, for moments that threads seldom meet. */
class SteppedForwarderTest {
  private static final TableName TABLE = new TableName("main.iot.readings");

  private final SimulatedSite site = new SimulatedSite();
  private final SimulatedClock clock = site.clock;
  private final MemoryFixture store = site.store;
  private final CountingCloud cloud = new CountingCloud();
  private final AtomicBoolean failsOnce = new AtomicBoolean();
  private final AtomicBoolean isForgotten = new AtomicBoolean();
  private final List<Object> askedAbout = new ArrayList<>();

  @BeforeEach
  void fillTheStoresId() {
    cloud.addColumn("hw_store", ColumnType.Scalar.STRING);
    site.storeId = this::storeId;
  }

  @Test
  void recordsThatAreClearedDuringTheirReadAreNoLoss() {
    List<Change> written = new ArrayList<>();
    store
        .queue()
        .extendWrites(
            changes -> {
              written.addAll(changes);
              return changes;
            });
    AtomicBoolean isCleared = new AtomicBoolean();
    send(List.of(TABLE, TABLE, TABLE), "{\"n\":1}");
    forward(
        Intercepted.queue(
            store.queue(),
            "read",
            (arguments, found) -> {
              if (isCleared.getAndSet(true)) {
                return found;
              }
              SequenceRange two = new SequenceRange(1, 2);
              Change clear = new Change.Discard(DESTINATION, TABLE, two, 0, DiscardReason.CLEARED);
              store.queue().write(List.of(clear)).join();
              return ((List<?>) found).subList(2, 3);
            }));

    assertThat(store.counts()).isEqualTo(new RecordCounts(3, 1, 0, 0, 2));
    assertThat(written).filteredOn(Change.Discard.class::isInstance).hasSize(1);
  }

  /** The seeds move the commit that settles the table through the lane's choice of a batch. */
  @Test
  void recordsThatWentAheadAreNotSentAgainWhereverACommitFalls() {
    for (int seed = 0; seed < 600; seed++) {
      SimulatedSite mixed = new SimulatedSite("match: alarm, table: " + TABLE);
      CountingCloud receiver = new CountingCloud();
      mixed.store.prioritize(new Priorities(Map.of("alarm", Priority.HIGH), null));
      mixed.send(TABLE.name(), "{\"n\":1}");
      mixed.send("alarm", "{\"n\":2}");
      mixed.clock.random().setSeed(seed);
      mixed.view = queue -> new LateCommits(queue, mixed.clock).view();

      mixed.start(receiver, ForwardSettings.DEFAULTS);
      mixed.clock.advance(Duration.ofSeconds(1));

      assertThat(receiver.rows)
          .as("seed %d", seed)
          .containsExactlyInAnyOrder("{\"n\":1}", "{\"n\":2}");
    }
  }

  @Test
  void aRecordThatMakesFittingThrowIsADeadLetter() {
    send(List.of(TABLE, TABLE), "{\"n\":1}");
    failsOnce.set(true);
    forward(store.queue());

    assertThat(store.counts()).isEqualTo(new RecordCounts(2, 1, 0, 1, 0));
    assertThat(store.deadLetters().get(0).reason()).contains("the gateway failed");
  }

  @Test
  void aTableThatTheQueueForgetsLeavesNothingBehindAndCanReturn() {
    RecordQueue forgetful = forgetful();
    send(List.of(TABLE), "{\"n\":1}");
    forward(forgetful);

    site.retryDeadLetters();
    assertThat(sideState()).containsExactly(TABLE.name(), TABLE.name());

    isForgotten.set(true);
    clock.advance(Duration.ofMinutes(2));
    clock.advance(Duration.ofMinutes(2));
    site.retryDeadLetters();
    assertThat(sideState()).isEmpty();
    assertThat(site.forwarder.schemas().kept(TABLE)).isNull();
    askedAbout.clear();
    site.forwarder.setPaused(false);
    clock.runDue();
    assertThat(askedAbout).as("the lanes that were stepped").isEmpty();

    isForgotten.set(false);
    send(List.of(TABLE), "{\"n\":2}");
    clock.runDue();
    assertThat(store.counts()).isEqualTo(new RecordCounts(2, 2, 0, 0, 0));
    assertThat(cloud.batches).isEqualTo(2);
  }

  @Test
  void aPausedTableThatIsClearedAndForgottenLeavesNoHold() {
    send(List.of(TABLE), "{\"n\":1}");
    cloud.openProblem = table -> DeliveryFailure.Problem.OTHER;
    forward(forgetful());
    site.forwarder.setPaused(true);
    clock.advance(Duration.ofMinutes(2));
    assertThat(site.forwarder.holds()).containsOnlyKeys(TABLE);

    isForgotten.set(true);
    clock.advance(Duration.ofMinutes(2));
    assertThat(site.forwarder.holds()).isEmpty();
  }

  @Test
  void tablesThatTakeTurnsSendFewBatches() {
    List<TableName> tables =
        IntStream.range(0, 100).mapToObj(n -> new TableName("main.iot.t" + n)).toList();

    start(store.queue());
    for (int step = 0; step < 200; step++) {
      send(tables, "{\"n\":1}");
      clock.advance(Duration.ofMillis(50));
    }

    assertThat(cloud.batches).as("batches in ten seconds").isBetween(100, 800);
  }

  /** The queue, which shows no table once it is told to. */
  private RecordQueue forgetful() {
    return Intercepted.queue(
        store.queue(),
        "progress",
        (arguments, real) -> {
          if (!isForgotten.get()) {
            return real;
          }
          if (arguments.length == 1) {
            return List.of();
          }
          askedAbout.add(arguments[1]);
          return new TableProgress(
              TABLE, 0, SequenceSet.EMPTY, RecordCounts.ZERO, Map.of(), Map.of());
        });
  }

  private UUID storeId() {
    if (failsOnce.getAndSet(false)) {
      throw new ArithmeticException("scripted");
    }
    return new UUID(1, 1);
  }

  private List<String> sideState() {
    List<String> keys = new ArrayList<>();
    keys.addAll(store.queue().state(SchemaCache.namespaceOf(DESTINATION)).keySet());
    keys.addAll(store.queue().state("healed." + DESTINATION).keySet());
    keys.remove("routes");
    return keys;
  }

  private void send(List<TableName> tables, String payload) {
    RecordGroup group =
        RecordGroup.of(
            new RecordId(UUID.randomUUID(), 1),
            TestQueue.envelope("pump"),
            payload.getBytes(UTF_8));
    store
        .queue()
        .write(tables.stream().<Change>map(table -> new Change.Enqueue(table, group)).toList())
        .join();
  }

  private void forward(RecordQueue queue) {
    start(queue);
    clock.advance(Duration.ofSeconds(3));
  }

  private void start(RecordQueue queue) {
    site.view = real -> queue;
    site.start(cloud, ForwardSettings.DEFAULTS);
    clock.runDue();
  }
}
