package io.headwater.system.forward;

import static io.headwater.storage.QueueFixture.DESTINATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.DestinationTraits;
import io.headwater.core.destination.RejectedRow;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.RowEncoding;
import io.headwater.core.destination.SchemaAnswer;
import io.headwater.core.destination.TableStream;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.forward.schema.SchemaCache;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.SequenceRange;
import io.headwater.core.queue.SequenceSet;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.Shaper;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import io.headwater.storage.QueueFixture;
import io.headwater.system.rig.Intercepted;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The forwarder and the real queue in simulated time, for moments that threads seldom meet. */
class SteppedForwarderTest {
  private static final TableName TABLE = new TableName("main.iot.readings");

  private final SimulatedClock clock = new SimulatedClock();
  private final List<List<Row>> batches = new ArrayList<>();
  private final AtomicBoolean failsOnce = new AtomicBoolean();
  private final AtomicBoolean isForgotten = new AtomicBoolean();
  private final List<Object> askedAbout = new ArrayList<>();
  private boolean isDown;
  private QueueFixture store;
  private Forwarder forwarder;

  @BeforeEach
  void open(@TempDir Path directory) throws IOException {
    store = new QueueFixture(directory);
  }

  @AfterEach
  void close() throws IOException {
    store.close();
  }

  @Test
  void recordsThatAreClearedDuringTheirReadAreNoLoss() throws IOException {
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

  @Test
  void aRecordThatMakesFittingThrowIsADeadLetter() throws IOException {
    send(List.of(TABLE, TABLE), "{\"n\":1}");
    failsOnce.set(true);
    forward(store.queue());

    assertThat(store.counts()).isEqualTo(new RecordCounts(2, 1, 0, 1, 0));
    assertThat(store.deadLetters().get(0).reason()).contains("the gateway failed");
  }

  @Test
  void aTableThatTheQueueForgetsLeavesNothingBehindAndCanReturn() throws Exception {
    RecordQueue forgetful = forgetful();
    send(List.of(TABLE), "{\"n\":1}");
    forward(forgetful);
    DeadLetterRetrier healer = Pipeline.healer(store, forgetful, forwarder);
    healer.runOnce(clock.nanos());
    assertThat(sideState()).containsExactly(TABLE.name(), TABLE.name());

    isForgotten.set(true);
    clock.advance(Duration.ofMinutes(2));
    clock.advance(Duration.ofMinutes(2));
    healer.runOnce(clock.nanos());
    assertThat(sideState()).isEmpty();
    assertThat(forwarder.schemas().kept(TABLE)).isNull();
    askedAbout.clear();
    forwarder.setPaused(false);
    clock.runDue();
    assertThat(askedAbout).as("the lanes that were stepped").isEmpty();

    isForgotten.set(false);
    send(List.of(TABLE), "{\"n\":2}");
    clock.runDue();
    assertThat(store.counts()).isEqualTo(new RecordCounts(2, 2, 0, 0, 0));
    assertThat(batches).hasSize(2);
  }

  @Test
  void aPausedTableThatIsClearedAndForgottenLeavesNoTrouble() throws IOException {
    send(List.of(TABLE), "{\"n\":1}");
    isDown = true;
    forward(forgetful());
    forwarder.setPaused(true);
    clock.advance(Duration.ofMinutes(2));
    assertThat(forwarder.holds()).containsOnlyKeys(TABLE);

    isForgotten.set(true);
    clock.advance(Duration.ofMinutes(2));
    assertThat(forwarder.holds()).isEmpty();
  }

  @Test
  void tablesThatTakeTurnsSendFewBatches() throws IOException {
    List<TableName> tables =
        IntStream.range(0, 100).mapToObj(n -> new TableName("main.iot.t" + n)).toList();
    // The queue's own delay of cursors is in real time, so the clock does not wait for them.
    start(store.queue());
    for (int step = 0; step < 200; step++) {
      send(tables, "{\"n\":1}");
      clock.advance(Duration.ofMillis(50));
    }

    assertThat(batches.size()).as("batches in ten seconds").isBetween(100, 800);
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
    return store.queue().id();
  }

  private List<String> sideState() throws IOException {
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
            QueueFixture.envelope("pump"),
            payload.getBytes(UTF_8));
    store
        .queue()
        .write(tables.stream().<Change>map(table -> new Change.Enqueue(table, group)).toList())
        .join();
  }

  private void forward(RecordQueue queue) throws IOException {
    start(Intercepted.inStepWith(clock, queue));
    clock.advance(Duration.ofSeconds(3));
  }

  private void start(RecordQueue queue) throws IOException {
    Destination destination = new Accepting();
    RowMaker rowMaker =
        new RowMaker(
            Shaper.of(List.of()),
            ClockHistory.unsaved(clock),
            new GatewayIdentity("test", this::storeId, Set.of()),
            destination.traits().encoding());
    forwarder = new Forwarder(DESTINATION, destination, ForwardSettings.DEFAULTS, queue, rowMaker);
    forwarder.startOn(clock);
    clock.runDue();
  }

  private final class Accepting implements Destination, TableStream {
    @Override
    public CompletableFuture<TableStream> open(TableName table) {
      return isDown
          ? CompletableFuture.failedFuture(new IOException("down"))
          : CompletableFuture.completedFuture(this);
    }

    @Override
    public CompletableFuture<SchemaAnswer> schema(TableName table) {
      List<Column> columns =
          List.of(
              new Column("n", ColumnType.Scalar.BIGINT, true),
              new Column("hw_store", ColumnType.Scalar.STRING, true));
      return CompletableFuture.completedFuture(SchemaAnswer.of(TableSchema.fixed(columns, null)));
    }

    @Override
    public CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
      batches.add(rows);
      return CompletableFuture.completedFuture(List.of());
    }

    @Override
    public DestinationTraits traits() {
      return new DestinationTraits(RowEncoding.COMPACT, Sizes.MB, true, false);
    }

    @Override
    public void close() {
      // It holds nothing.
    }
  }
}
