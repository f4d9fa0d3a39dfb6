package io.headwater.core.forward.badrows;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.forward.SimulatedSite;
import io.headwater.core.forward.badrows.BadRowReporters.BadRowReport;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.BadRows;
import io.headwater.core.testing.BadRows.Flaw;
import io.headwater.core.testing.BadRows.Manner;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestConfig;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The forwarder in simulated time, with a server that names no bad row. */
class BadRowSearchTest {
  private static final TableName TABLE = SimulatedSite.table(0);
  private static final Duration STEP = Duration.ofMillis(5);

  private final SimulatedSite site = new SimulatedSite();
  private final SimulatedClock clock = site.clock;

  private RejectingServer server;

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
      Flaw flaw, boolean isTextKnown, Manner manner, boolean isFixed, int seed) {
    Random random = new Random(seed);
    BadRows rows = BadRows.of(1000, flaw, BadRows.places(isFixed, random), random);
    send(rows.all());
    forward(manner, isTextKnown, Set.copyOf(rows.bad())::contains);
    drain();

    assertThat(site.deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored).isEqualTo(rows.good());
    if (flaw != Flaw.UNSEEN || isFixed) {
      assertThat(server.streams).isLessThan(rows.bad().size() * 8 / 5);
      assertThat(clock.elapsed()).isLessThan(Duration.ofMillis(230L * rows.bad().size()));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSearchKeepsToMaxStreams(boolean isTextKnown) {
    Random random = new Random(1);
    BadRows rows = BadRows.of(200, Flaw.UNKNOWN_KEY, BadRows.places(false, random), random);
    send(rows.all());
    forward(Manner.DROPS, isTextKnown, rows.bad()::contains, "max_streams: 1");
    drain();

    assertThat(site.deadLetters()).isEqualTo(rows.bad());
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
      int rejectionMillis, Flaw flaw, int repeatedRuns, long millisForABadRow) {
    Random random = new Random(1);
    BadRows rows = BadRows.of(1000, flaw, BadRows.places(true, random), random);
    send(rows.all());
    forward(Manner.STORES_WITHOUT_ACK, true, Set.copyOf(rows.bad())::contains);
    server.rejectionNanos = Duration.ofMillis(rejectionMillis).toNanos();
    drain();

    assertThat(site.deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored.stream().distinct()).isEqualTo(rows.good());
    assertThat(server.stored).hasSize(rows.good().size() + 19 * repeatedRuns);
    assertThat(clock.elapsed()).isLessThan(Duration.ofMillis(millisForABadRow * rows.bad().size()));
  }

  @Test
  void oneBadRowInALargeBacklogCostsFewStreamsAndClearsItsReport() {
    BadRows rows = BadRows.of(8000, Flaw.OUT_OF_RANGE, n -> n == 3210, new Random(1));
    send(rows.all());
    forward(Manner.DROPS, true, rows.bad()::contains);
    drain();

    assertThat(server.stored).isEqualTo(rows.good());
    assertThat(server.streams).isLessThanOrEqualTo(6);
    assertThat(site.forwarder.badRows()).isEmpty();
  }

  @Test
  void aLongRunOfBadRowsWithAnUnknownTextLeavesTheGoodOnesInOrder() {
    BadRows rows = BadRows.of(200, Flaw.UNKNOWN_KEY, n -> n >= 20 && n < 170, new Random(1));
    send(rows.all());
    forward(Manner.DROPS, false, rows.bad()::contains);
    drain();

    assertThat(site.deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored).isEqualTo(rows.good());
    assertThat(server.streams).isLessThan(170);
  }

  @ParameterizedTest
  @ValueSource(strings = {"max_streams: 1", "max_streams: 2"})
  void aSuspectIsNotBlamedByAStreamThatIsOlderThanANewColumn(String key) {
    BadRows rows = BadRows.of(40, Flaw.UNKNOWN_KEY, n -> n % 10 == 5, new Random(1));
    send(rows.all());
    forward(Manner.DROPS, true, rows.bad()::contains, key);
    drain();

    server.isBad = row -> false;
    send(rows.bad());
    drain();

    assertThat(site.deadLetters()).isEqualTo(rows.bad());
    assertThat(server.stored).endsWith(rows.bad().toArray(String[]::new));
  }

  @Test
  void aFaultThatBeginsAfterRowsWereLearnedMakesNoRunOfDeadLetters() {
    BadRows rows = BadRows.of(400, Flaw.UNKNOWN_KEY, n -> n % 10 == 5, new Random(1));
    send(rows.all());
    boolean[] isBroken = {false};
    forward(Manner.DROPS, false, row -> isBroken[0] || rows.bad().contains(row));
    while (site.store.counts().deadLetters() < 5) {
      clock.advance(STEP);
    }

    isBroken[0] = true;
    int streamsBefore = server.streams;
    for (int second = 0; second < 120; second++) {
      clock.advance(Duration.ofSeconds(1));
    }

    assertThat(site.deadLetters()).isSubsetOf(rows.bad()).hasSizeLessThanOrEqualTo(6);
    assertThat(site.forwarder.holds()).containsOnlyKeys(TABLE);
    assertThat(server.streams - streamsBefore).isLessThan(40);
  }

  @Test
  void theReportCountsRowsAndStreamsAndEndsByItself() {
    BadRows rows = BadRows.of(100, Flaw.UNKNOWN_KEY, n -> n % 10 == 5, new Random(1));
    send(rows.all());
    forward(Manner.ACKS, true, rows.bad()::contains);
    drain();

    BadRowReport report = site.forwarder.badRows().get(TABLE);
    assertThat(report.rows()).isEqualTo(10);
    assertThat(report.streams()).isEqualTo(server.streams - 1);
    assertThat(report.reason()).isEqualTo(RejectingServer.REASON);
    assertThat(report.advice()).contains("Mend the sender", "read the schema");
    assertThat(site.forwarder.holds()).isEmpty();

    clock.advance(Duration.ofSeconds(31));
    assertThat(site.forwarder.badRows()).isEmpty();
  }

  @Test
  void aSlowTrickleOfBadRowsStaysInTheReport() {
    BadRows rows = BadRows.of(4, Flaw.UNKNOWN_KEY, n -> true, new Random(1));
    forward(Manner.ACKS, true, rows.bad()::contains);
    for (String row : rows.bad()) {
      send(List.of(row));
      drain();
      clock.advance(Duration.ofMinutes(3));
    }

    assertThat(site.forwarder.badRows().get(TABLE).rows()).isEqualTo(3);
  }

  private void send(List<String> rows) {
    site.send(TABLE.name(), String.join("\n", rows));
  }

  private void forward(
      Manner manner, boolean isTextKnown, Predicate<String> isBad, String... keys) {
    server = new RejectingServer(clock, manner, isTextKnown, isBad);
    site.start(server, TestConfig.overUplink(keys));
  }

  private void drain() {
    site.runUntil(Duration.ofMinutes(2), STEP, () -> site.store.counts().queued() == 0);
  }
}
