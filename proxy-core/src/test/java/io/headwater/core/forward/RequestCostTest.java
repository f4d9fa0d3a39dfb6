package io.headwater.core.forward;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.TableTransport;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.testing.Intercepted;
import io.headwater.core.testing.TestConfig;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How many schema reads, streams and retries a site makes over hours and days. */
class RequestCostTest {
  private static final String TABLE = "main.iot.t0";
  private static final List<String> TABLES =
      IntStream.range(0, 20).mapToObj(n -> "main.iot.t" + n).toList();
  private static final String GOOD = "{\"n\":1}";
  private static final String WITH_TIME = "{\"n\":1,\"at\":1798761600000}";
  private static final String WITH_MICROS = "{\"n\":1,\"at\":1798761600000000}";

  private final CountingCloud cloud = new CountingCloud();
  private boolean isPushingBack;
  private final SimulatedSite site =
      new SimulatedSite("match: dropping, table: " + TABLE + ", drop_unknown: true");

  @ParameterizedTest
  @CsvSource({
    // keys, seconds between readings, and in two hours: streams, schema reads, batches
    "link: fast,          120,  4, 12, 60",
    "link: metered,        60,  4,  4, 24",
    "idle_timeout: 60s,   120, 60, 60, 60",
    "max_stream_age: 10m, 120, 12, 12, 60",
    "schema_refresh: 4m,  120,  4, 32, 60",
  })
  void aQuietSiteKeepsItsStreamAndItsSchema(
      String keys, int seconds, int opens, int reads, int batches) {
    start(keys);
    sendEvery(ofSeconds(seconds), ofHours(2), GOOD);

    assertThat(cloud.opens).as("streams").isBetween(opens, opens + 1);
    assertThat(cloud.schemaReads).as("schema reads").isBetween(reads - 1, reads + 1);
    assertThat(cloud.batches).as("batches").isEqualTo(batches);
    pause(ofMinutes(10));
    cloud.resetCounts();
    pause(ofDays(1));
    assertThat(cloud.opens + cloud.schemaReads).as("requests of an idle site").isZero();
  }

  @ParameterizedTest
  @CsvSource({
    // seconds from the read to the new stream, and from there to a row that must be right
    "120,  0",
    " 40, 25"
  })
  void aNewStreamIsNotFedByAnOldSchema(int untilOpen, int untilRight) {
    cloud.addColumn("at", Scalar.BIGINT);
    start("idle_timeout: 30s");
    sendEvery(ofSeconds(untilOpen), ofSeconds(untilOpen), WITH_TIME);
    cloud.columns.remove(1);
    cloud.addColumn("at", Scalar.TIMESTAMP);
    site.send(TABLE, WITH_TIME);
    site.clock.advance(ofSeconds(untilRight));
    sendEvery(ofSeconds(1), ofSeconds(1), WITH_TIME);
    assertThat(cloud.rows).last().isEqualTo(WITH_MICROS);
  }

  @Test
  void anArrowStreamNeedsNoReadOfItsOwn() {
    cloud.transport = new TableTransport("arrow", "the link is metered", true);
    start("link: metered, max_stream_age: 270s");
    sendEvery(ofMinutes(1), ofHours(1), GOOD);
    assertThat(cloud.opens).isEqualTo(12);
    assertThat(cloud.schemaReads).isEqualTo(1);
  }

  @Test
  void aBusyTablesSchemaIsReadEveryMinute() {
    start("link: fast");
    sendEvery(ofSeconds(30), ofMinutes(3), GOOD.repeat(600));
    assertThat(cloud.schemaReads).isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource({"fast, 60", "metered, 300"})
  void aFieldIsDroppedForAtMostAMinuteAfterItsColumnIsAdded(String link, int seconds) {
    start("link: " + link);
    Runnable send = () -> site.send("dropping", WITH_TIME);
    run(ofHours(1), ofSeconds(30), send);
    for (int round = 0; round < 3; round++) {
      cloud.resetCounts();
      run(ofSeconds(seconds + 30L), ofSeconds(30), send);
      assertThat(cloud.schemaReads).isBetween(1, 2);
    }
    cloud.addColumn("at", Scalar.TIMESTAMP);
    run(ofSeconds(seconds + 30L), ofSeconds(30), send);
    assertThat(cloud.rows).last().isEqualTo(WITH_MICROS);
  }

  @Test
  void healedRecordsDoNotWaitForAMeteredBatch() {
    start("link: metered");
    site.send(TABLE, WITH_TIME);
    pause(ofMinutes(10));
    cloud.addColumn("at", Scalar.TIMESTAMP);
    site.forwarder.schemas().refresh(new TableName(TABLE)).join();
    sendEvery(ofSeconds(1), ofSeconds(8), GOOD);
    assertThat(cloud.rows).contains(WITH_MICROS);
  }

  @ParameterizedTest
  @CsvSource({"TABLE", "CREDENTIALS", "TLS"})
  void blockedRecordsAreQuietAfterHalfAMinute(Problem problem) {
    start("link: fast");
    cloud.openProblem = table -> problem;
    site.send(TABLE, GOOD);
    run(ofSeconds(35), ofMillis(500), () -> {});
    cloud.resetCounts();
    run(ofMinutes(12), ofSeconds(10), () -> {});
    assertThat(cloud.opens + cloud.schemaReads).isZero();
  }

  @ParameterizedTest
  @CsvSource({"metered, TABLE", "metered, CREDENTIALS", "fast, UNREACHABLE", "metered, TIMEOUT"})
  void aLongRefusalOrADeadEndpointCostsLittleAndEndsWithinMinutes(String link, Problem problem) {
    start("link: " + link);
    cloud.openProblem = table -> problem;
    sendEvery(ofMinutes(1), ofHours(1), GOOD);
    cloud.resetCounts();
    sendEvery(ofMinutes(1), ofHours(1), GOOD);
    assertThat(cloud.opens).isBetween(10, 13);
    assertThat(cloud.schemaReads).isLessThanOrEqualTo(6);

    cloud.openProblem = table -> null;
    sendEvery(ofMinutes(1), ofMinutes(6), GOOD);
    assertThat(cloud.rows).hasSizeGreaterThanOrEqualTo(120);
  }

  @Test
  void aSteadyMisfitSharesItsReadsHoldsNoRowAndHealsWithinMinutes() {
    start("link: fast");
    sendEvery(ofSeconds(10), ofMinutes(10), WITH_TIME);
    cloud.resetCounts();
    run(
        ofMinutes(30),
        ofSeconds(10),
        () -> {
          assertThat(site.store.counts().queued()).isZero();
          site.send(TABLE, WITH_TIME + GOOD);
        });
    assertThat(cloud.schemaReads).isBetween(9, 11);

    // This one is judged by the old schema, and then its device falls silent.
    cloud.addColumn("at", Scalar.TIMESTAMP);
    site.send(TABLE, WITH_TIME);
    run(ofSeconds(190), ofSeconds(10), () -> {});
    assertThat(site.store.counts().deadLetters()).isZero();
    assertThat(cloud.rows).filteredOn(WITH_MICROS::equals).hasSize(241);
  }

  @Test
  void aMendedTableHealsWithinMinutesWhileItsOtherDevicesSend() {
    start("link: fast");
    site.send(TABLE, WITH_TIME);
    sendEvery(ofMinutes(1), ofMinutes(41), GOOD);
    assertThat(cloud.schemaReads).isLessThan(18);
    cloud.addColumn("at", Scalar.TIMESTAMP);
    sendEvery(ofMinutes(1), ofMinutes(4), GOOD);
    assertThat(cloud.rows).contains(WITH_MICROS);
  }

  @Test
  void idleTablesWithDeadLettersShareOneReadInTwoHoursAndHealInTheEnd() {
    start("link: fast");
    TABLES.forEach(table -> site.send(table, WITH_TIME));
    pause(ofMinutes(10));
    cloud.resetCounts();
    pause(ofDays(2));
    assertThat(cloud.schemaReads).isBetween(23, 24);
    assertThat(cloud.opens).isZero();

    cloud.addColumn("at", Scalar.TIMESTAMP);
    run(ofHours(3), ofMinutes(1), () -> {});
    assertThat(cloud.rows).hasSize(TABLES.size());
  }

  @Test
  void anOperatorsRetryHealsAnIdleTableAndRenewsABusyOnesSchema() {
    start("link: fast");
    String busy = TABLES.get(1);
    site.send(TABLE, WITH_TIME);
    site.send(busy, GOOD);
    run(ofMinutes(2), ofSeconds(10), () -> {});
    cloud.addColumn("at", Scalar.TIMESTAMP);
    cloud.addColumn("hw_sequence", Scalar.BIGINT);
    site.forwarder.retryNow();
    site.send(busy, GOOD);
    run(ofSeconds(2), ofSeconds(1), () -> {});
    assertThat(cloud.rows).filteredOn(row -> row.contains("hw_sequence")).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"dropping,", TABLE + ", rest"})
  void aFieldIsNeitherDroppedNorRescuedByAnOldSchema(String source, String rescueColumn) {
    cloud.addColumn("rest", Scalar.VARIANT);
    cloud.rescueColumn = rescueColumn;
    start("link: fast");
    sendEvery(ofMinutes(1), ofMinutes(5), GOOD);
    cloud.addColumn("at", Scalar.TIMESTAMP);
    site.send(source, WITH_TIME);
    site.clock.advance(ofSeconds(1));
    assertThat(cloud.rows).last().isEqualTo(WITH_MICROS);
  }

  @Test
  void aRefusedSchemaIsReadAgainEvenWhileMisfitsShareTheirReads() {
    start("idle_timeout: 1s");
    sendEvery(ofSeconds(10), ofSeconds(80), WITH_TIME);
    cloud.addColumn("hw_sequence", Scalar.BIGINT);
    cloud.refusesSchemaOnce = true;
    site.send(TABLE, GOOD);
    assertThat(cloud.rows).singleElement().asString().contains("hw_sequence");
  }

  @Test
  void aBacklogIsFittedToTheSchemaOfAfterTheOutage() {
    start("link: fast");
    site.send(TABLE, GOOD);
    pause(ofHours(1));
    cloud.schemaProblem = Problem.UNREACHABLE;
    cloud.openProblem = table -> Problem.UNREACHABLE;
    site.send(TABLE, GOOD);
    cloud.addColumn("hw_sequence", Scalar.BIGINT);
    cloud.schemaProblem = null;
    cloud.openProblem = table -> null;
    site.clock.advance(ofSeconds(1));
    assertThat(cloud.rows).last().asString().contains("hw_sequence");
  }

  @ParameterizedTest
  @CsvSource({"CREDENTIALS, 1", "TABLE, 20", "THROTTLED, 20", "INTERCEPTED, 1", "TLS, 1"})
  void blockedRecordsAreTriedEveryTwoHoursAndGoInTheEnd(Problem problem, int tables) {
    start("link: fast");
    cloud.openProblem = table -> problem;
    TABLES.subList(0, tables).forEach(table -> site.send(table, GOOD));
    run(ofMinutes(2), ofSeconds(1), () -> {});
    pause(ofDays(1));
    cloud.resetCounts();
    pause(ofDays(1));
    assertThat(cloud.opens).isBetween(10, 14);
    assertThat(cloud.schemaReads).isLessThanOrEqualTo(cloud.opens);

    cloud.openProblem = table -> null;
    pause(ofMinutes(150));
    assertThat(cloud.rows).hasSize(tables);
  }

  @Test
  void aTableThatIsNeverMendedTakesNoOthersTurn() {
    start("link: fast");
    cloud.openProblem = table -> Problem.TABLE;
    TABLES.subList(0, 5).forEach(table -> site.send(table, GOOD));
    pause(ofHours(3));
    cloud.openProblem = table -> table.name().equals(TABLES.get(3)) ? null : Problem.TABLE;
    pause(ofHours(12));
    assertThat(cloud.rows).hasSize(1);
  }

  @Test
  void aHeldRowIsTriedSlowlyAndAtOnceOnRequest() {
    start("link: fast");
    cloud.sendProblem = Problem.SUSPECT_ROW;
    site.send(TABLE, GOOD);
    pause(ofHours(1));
    cloud.resetCounts();
    pause(ofDays(1));
    assertThat(cloud.opens).isBetween(10, 14);
    assertThat(cloud.schemaReads).isLessThanOrEqualTo(cloud.opens + 1);
    assertThat(site.forwarder.holds().get(new TableName(TABLE)).failure().advice())
        .contains("headwater reload");

    cloud.sendProblem = null;
    site.forwarder.setPaused(false);
    site.clock.runDue();
    assertThat(cloud.rows).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource({"TABLE, 1, false", "CREDENTIALS, 4, false", "TABLE, 1, true"})
  void blockedTablesWhoseDevicesSendAreTriedEveryFewMinutes(
      Problem problem, int tables, boolean isQueueFull) {
    start("link: fast");
    cloud.openProblem = table -> problem;
    Runnable send = () -> TABLES.subList(0, tables).forEach(table -> site.send(table, GOOD));
    send.run();
    isPushingBack = isQueueFull;
    Runnable traffic = isQueueFull ? () -> {} : send;
    run(ofHours(1), ofMinutes(1), traffic);
    cloud.resetCounts();
    run(ofHours(1), ofMinutes(1), traffic);
    assertThat(cloud.opens).isBetween(10, 13);

    cloud.openProblem = table -> null;
    run(ofMinutes(8), ofMinutes(1), traffic);
    assertThat(site.forwarder.holds()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "false, link: fast, UNREACHABLE",
    "false, max_backoff: 30s, TABLE",
    "true, '', DISK_SPACE"
  })
  void aDeadLinkAFixedBackoffAndTheLocalDestinationStayQuick(
      boolean isLocal, String keys, Problem problem) {
    site.start(cloud, isLocal ? TestConfig.local(keys) : TestConfig.overUplink(keys));
    site.send(TABLE, GOOD);
    cloud.sendProblem = problem;
    cloud.schemaProblem = problem;
    cloud.openProblem = table -> problem;
    site.send(TABLE, GOOD);
    pause(ofHours(6));
    run(ofMinutes(2), ofSeconds(1), () -> {});
    cloud.sendProblem = null;
    cloud.schemaProblem = null;
    cloud.openProblem = table -> null;
    run(ofSeconds(31), ofSeconds(1), () -> {});
    assertThat(cloud.rows).hasSize(2);
  }

  @Test
  void aMeteredTableWaitsForItsBatchButNotWithABacklogOrInADrain() {

    site.send(TABLE, GOOD);
    start("link: metered");
    assertThat(cloud.rows).as("after the start").hasSize(1);

    pause(ofHours(1));
    cloud.resetCounts();
    sendEvery(ofMinutes(1), ofMinutes(4), GOOD);
    assertThat(cloud.opens).as("streams before the batch is due").isZero();
    cloud.sendProblem = Problem.ROTATED;
    site.clock.advance(ofMinutes(1));
    cloud.sendProblem = null;
    site.clock.advance(ofSeconds(1));
    assertThat(cloud.rows).as("after a failure").hasSize(5);

    site.forwarder.drain();
    site.clock.runDue();
    site.send(TABLE, GOOD);
    assertThat(cloud.rows).as("in a drain").hasSize(6);
  }

  private void start(String keys) {
    site.view =
        queue ->
            Intercepted.queue(
                queue, "pushback", (arguments, real) -> isPushingBack ? "the queue is full" : real);
    site.start(cloud, TestConfig.overUplink(keys));
    site.clock.runDue();
  }

  /** Lets time pass in steps, each with an action at its start and a retry of dead letters. */
  private void run(Duration time, Duration step, Runnable each) {
    for (long steps = time.dividedBy(step); steps > 0; steps--) {
      each.run();
      site.clock.advance(step);
      site.retryDeadLetters();
    }
  }

  private void sendEvery(Duration period, Duration time, String payload) {
    run(time, period, () -> site.send(TABLE, payload));
  }

  private void pause(Duration time) {
    run(time, ofMinutes(2), () -> {});
  }
}
