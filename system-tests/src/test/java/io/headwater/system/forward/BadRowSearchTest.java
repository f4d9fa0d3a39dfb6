package io.headwater.system.forward;

import static io.headwater.storage.SteppedQueue.MAIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.config.ConfigLoader;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.badrows.BadRowReport;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Router;
import io.headwater.core.shape.Shaper;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import io.headwater.storage.SteppedQueue;
import io.headwater.system.forward.BadRows.Flaw;
import io.headwater.system.forward.RejectingServer.Manner;
import io.headwater.system.rig.Intercepted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The forwarder and the real queue in simulated time, with a server that names no bad row. */
class BadRowSearchTest {
  private static final TableName TABLE = new TableName(Pipeline.TABLE);
  private static final Duration STEP = Duration.ofMillis(5);

  private final SimulatedClock clock = new SimulatedClock();
  @TempDir private Path directory;
  private SteppedQueue store;
  private RejectingServer server;
  private Forwarder forwarder;

  @BeforeEach
  void open() throws IOException {
    store = new SteppedQueue(directory.resolve("queue"), Sizes.GB);
  }

  @AfterEach
  void close() throws IOException {
    store.close();
  }

  /** Each flaw with each text. The manners and the places take turns. */
  static Stream<Arguments> cases() {
    List<Arguments> cases = new ArrayList<>();
    for (Flaw flaw : Flaw.values()) {
      for (boolean isTextKnown : List.of(true, false)) {
        int seed = cases.size();
        cases.add(Arguments.of(flaw, isTextKnown, Manner.values()[seed % 3], seed % 5 == 4, seed));
      }
    }
    return cases.stream();
  }

  @ParameterizedTest
  @MethodSource("cases")
  void exactlyTheBadRowsBecomeDeadLettersAndCostLittle(
      Flaw flaw, boolean isTextKnown, Manner manner, boolean isFixed, int seed) throws Exception {
    Random random = new Random(seed);
    BadRows rows = BadRows.of(1000, flaw, BadRows.places(isFixed, random), random);
    send(rows.all());
    forward(manner, isTextKnown, Set.copyOf(rows.bad())::contains);
    drain();

    assertThat(deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored).isEqualTo(rows.good());
    if (flaw != Flaw.UNSEEN || isFixed) {
      assertThat(server.streams).isLessThan(rows.bad().size() * 8 / 5);
      assertThat(clock.elapsed()).isLessThan(Duration.ofMillis(230L * rows.bad().size()));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSearchKeepsToMaxStreams(boolean isTextKnown) throws Exception {
    Random random = new Random(1);
    BadRows rows = BadRows.of(200, Flaw.UNKNOWN_KEY, BadRows.places(false, random), random);
    send(rows.all());
    forward(Manner.DROPS, isTextKnown, rows.bad()::contains, "max_streams: 1");
    drain();

    assertThat(deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored).isEqualTo(rows.good());
    assertThat(server.mostOpenStreams).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "100, UNKNOWN_KEY, 0, 300",
    "145, UNKNOWN_KEY, 1, 350",
    "150, UNKNOWN_KEY, 0, 210",
    "150, MIXED, 0, 280"
  })
  void aSuspectOverlapsTheRowsAheadOnlyIfTheyStillGetTheirAck(
      int rejectionMillis, Flaw flaw, int repeatedRuns, long millisForABadRow) throws Exception {
    Random random = new Random(1);
    BadRows rows = BadRows.of(1000, flaw, BadRows.places(true, random), random);
    send(rows.all());
    forward(Manner.STORES_WITHOUT_ACK, true, Set.copyOf(rows.bad())::contains);
    server.rejectionNanos = Duration.ofMillis(rejectionMillis).toNanos();
    drain();

    assertThat(deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored.stream().distinct()).isEqualTo(rows.good());
    assertThat(server.stored).hasSize(rows.good().size() + 19 * repeatedRuns);
    assertThat(clock.elapsed()).isLessThan(Duration.ofMillis(millisForABadRow * rows.bad().size()));
  }

  @Test
  void oneBadRowInALargeBacklogCostsFewStreamsAndClearsItsReport() throws Exception {
    BadRows rows = BadRows.of(8000, Flaw.OUT_OF_RANGE, n -> n == 3210, new Random(1));
    send(rows.all());
    forward(Manner.DROPS, true, rows.bad()::contains);
    drain();

    assertThat(server.stored).isEqualTo(rows.good());
    assertThat(server.streams).isLessThanOrEqualTo(6);
    assertThat(forwarder.badRows()).isEmpty();
  }

  @Test
  void aLongRunOfBadRowsWithAnUnknownTextLeavesTheGoodOnesInOrder() throws Exception {
    BadRows rows = BadRows.of(200, Flaw.UNKNOWN_KEY, n -> n >= 20 && n < 170, new Random(1));
    send(rows.all());
    forward(Manner.DROPS, false, rows.bad()::contains);
    drain();

    assertThat(deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored).isEqualTo(rows.good());
    assertThat(server.streams).isLessThan(170);
  }

  @ParameterizedTest
  @ValueSource(strings = {"max_streams: 1", "max_streams: 2"})
  void aSuspectIsNotBlamedByAStreamThatIsOlderThanANewColumn(String key) throws Exception {
    BadRows rows = BadRows.of(40, Flaw.UNKNOWN_KEY, n -> n % 10 == 5, new Random(1));
    send(rows.all());
    forward(Manner.DROPS, true, rows.bad()::contains, key);
    drain();

    server.isBad = row -> false;
    send(rows.bad());
    drain();

    assertThat(deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored).endsWith(rows.bad().toArray(String[]::new));
  }

  @Test
  void aFaultThatBeginsAfterRowsWereLearnedMakesNoRunOfDeadLetters() throws Exception {
    BadRows rows = BadRows.of(400, Flaw.UNKNOWN_KEY, n -> n % 10 == 5, new Random(1));
    send(rows.all());
    boolean[] isBroken = {false};
    forward(Manner.DROPS, false, row -> isBroken[0] || rows.bad().contains(row));
    while (store.counts(MAIN).deadLetters() < 5) {
      clock.advance(STEP);
    }

    isBroken[0] = true;
    int streamsBefore = server.streams;
    for (int second = 0; second < 120; second++) {
      clock.advance(Duration.ofSeconds(1));
    }

    assertThat(deadLetters()).isSubsetOf(rows.bad()).hasSizeLessThanOrEqualTo(6);
    assertThat(forwarder.holds()).containsOnlyKeys(TABLE);
    assertThat(server.streams - streamsBefore).isLessThan(40);
  }

  @Test
  void theReportCountsRowsAndStreamsAndEndsByItself() throws Exception {
    BadRows rows = BadRows.of(100, Flaw.UNKNOWN_KEY, n -> n % 10 == 5, new Random(1));
    send(rows.all());
    forward(Manner.ACKS, true, rows.bad()::contains);
    drain();

    BadRowReport report = forwarder.badRows().get(TABLE);
    assertThat(report.rows()).isEqualTo(10);
    assertThat(report.streams()).isEqualTo(server.streams - 1);
    assertThat(report.reason()).isEqualTo(RejectingServer.REASON);
    assertThat(report.advice()).contains("Mend the sender", "read the schema");
    assertThat(forwarder.holds()).isEmpty();

    clock.advance(Duration.ofSeconds(31));
    assertThat(forwarder.badRows()).isEmpty();
  }

  @Test
  void aSlowTrickleOfBadRowsStaysInTheReport() throws Exception {
    BadRows rows = BadRows.of(4, Flaw.UNKNOWN_KEY, n -> true, new Random(1));
    forward(Manner.ACKS, true, rows.bad()::contains);
    for (String row : rows.bad()) {
      send(List.of(row));
      drain();
      clock.advance(Duration.ofMinutes(3));
    }

    assertThat(forwarder.badRows().get(TABLE).rows()).isEqualTo(3);
  }

  private void send(List<String> rows) {
    Ingest ingest =
        new Ingest(
            store.queue(),
            new Router(List.of(), null),
            Limits.DEFAULTS,
            WhenFull.BLOCK,
            MachineClock.system());
    Intake intake = ingest.begin(new Sender(Protocol.HTTP, "test"));
    intake.add(new Message(TABLE.name(), null, List.of(), String.join("\n", rows).getBytes(UTF_8)));
    intake.commit().join();
  }

  private void forward(Manner manner, boolean isTextKnown, Predicate<String> isBad, String... keys)
      throws Exception {
    Path config = directory.resolve("headwater.yaml");
    Files.writeString(
        config,
        "destinations: {main: {type: zerobus, workspace_url: 'http://127.0.0.1:1', endpoint:"
            + " 'http://127.0.0.1:1', client_id: a, client_secret: b, "
            + String.join(", ", keys)
            + "}}");
    ForwardSettings settings =
        ConfigLoader.load(config, Map.of()).destinations().get(0).forwarding();
    server = new RejectingServer(clock, manner, isTextKnown, isBad);
    RowMaker rowMaker =
        new RowMaker(
            Shaper.of(List.of()),
            ClockHistory.unsaved(clock),
            new GatewayIdentity("test", store.queue()::id, Set.of()),
            server.traits().encoding());
    forwarder =
        new Forwarder(
            MAIN, server, settings, Intercepted.inStepWith(clock, store.queue()), rowMaker);
    forwarder.startOn(clock);
  }

  private void drain() {
    Duration start = clock.elapsed();
    for (RecordCounts counts = store.counts(MAIN);
        counts.queued() > 0;
        counts = store.counts(MAIN)) {
      assertThat(clock.elapsed().minus(start)).as("%s", counts).isLessThan(Duration.ofMinutes(2));
      clock.advance(STEP);
    }
  }

  private List<String> deadLetters() throws IOException {
    return store.queue().deadLetters(0, Integer.MAX_VALUE, Long.MAX_VALUE).stream()
        .map(filed -> new String(filed.letter().payload(), UTF_8))
        .toList();
  }
}
