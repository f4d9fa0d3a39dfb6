package io.headwater.core.forward.priority;

import static io.headwater.core.forward.SimulatedSite.table;
import static io.headwater.core.forward.priority.SlowSite.ALARM;
import static io.headwater.core.forward.priority.SlowSite.DEBUG;
import static io.headwater.core.forward.priority.SlowSite.READING;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The order of delivery by priority, on 64 kbit/s with a round trip of 1.2 s. */
class AlarmsFirstTest {
  private static final Duration HALF_THE_ACK_TIMEOUT = Duration.ofSeconds(30);
  private static final TableName SHARED = table(0);
  private static final TableName OWN = table(99);

  private SlowSite site;

  @ParameterizedTest(name = "{0}, after {1} s")
  @CsvSource({
    "'link: fast', 3",
    "'link: fast', 100",
    "'max_streams: 2', 100",
    "'drain_order: live_first', 100",
    "'max_bytes_per_second: 4KB', 100"
  })
  void anAlarmOvertakesTwentyBacklogs(String key, int seconds) {
    site = new SlowSite(key);
    IntStream.range(0, 20).forEach(number -> site.append(table(number), 450, READING));
    site.start();
    site.run(seconds);

    for (TableName table : new TableName[] {OWN, SHARED}) {
      assertThat(site.timeAlarm(table)).as("cold, %s", table).isLessThan(HALF_THE_ACK_TIMEOUT);
      site.run(20);
      assertThat(site.timeAlarm(table)).as("warm, %s", table).isLessThan(Duration.ofSeconds(12));
    }
    assertThat(site.cloud.openTimes.get(OWN))
        .as("seven round trips")
        .isLessThan(Duration.ofSeconds(11));
    assertThat(site.progress(SHARED).counts().queued()).as("the backlog").isPositive();
    assertThat(site.rowsOf(READING)).isNotEmpty().doesNotHaveDuplicates();
    if (key.startsWith("max_streams")) {
      assertThat(site.cloud.mostOpenStreams).isEqualTo(2);
    }
  }

  @Test
  void onlyAnAlarmSkipsTheFlushPeriod() {
    site = new SlowSite("link: metered, flush_period: 5m");
    site.start();
    site.append(SHARED, 1, READING);
    site.runUntil(() -> site.progress(SHARED).counts().queued() == 0);
    assertThat(site.timeAlarm(SHARED)).isLessThan(HALF_THE_ACK_TIMEOUT);
    site.append(SHARED, 1, READING);
    site.run(1);
    assertThat(site.timeAlarm(SHARED)).isLessThan(HALF_THE_ACK_TIMEOUT);
    assertThat(site.timeAlarm(OWN)).isLessThan(HALF_THE_ACK_TIMEOUT);

    assertThat(site.progress(SHARED).counts()).isEqualTo(new RecordCounts(4, 3, 1, 0, 0));
    site.runUntil(() -> site.progress(SHARED).counts().queued() == 0);
    assertThat(site.cloud.arrivals).hasSize(5);
  }

  @Test
  void aFloodOfAlarmsLeavesTheOthersTheirShares() {
    site = new SlowSite("");
    site.append(table(1), 5000, ALARM);
    site.append(table(2), 2000, READING);
    site.append(table(3), 2000, DEBUG);
    site.start();
    site.run(60);
    site.cloud.arrivals.clear();
    site.run(180);

    double rows = site.cloud.arrivals.size();
    assertThat(site.rowsOf(ALARM).size() / rows).isBetween(0.70, 0.82);
    assertThat(site.rowsOf(READING).size() / rows).isBetween(0.14, 0.24);
    assertThat(site.rowsOf(DEBUG).size() / rows).isBetween(0.03, 0.07);
    assertThat(site.cloud.opens).as("one stream for each table").doesNotHaveDuplicates();
  }

  @Test
  void busyAlarmTablesLeaveTheOthersTurnsAtTheOnlyStream() {
    site = new SlowSite("max_streams: 1");
    IntStream.range(1, 4).forEach(number -> site.append(table(number), 2000, ALARM));
    site.append(table(4), 1, READING);
    site.append(table(5), 1, DEBUG);
    site.start();
    site.runUntil(() -> !site.rowsOf(READING).isEmpty() && !site.rowsOf(DEBUG).isEmpty());

    assertThat(site.rowsOf(ALARM)).hasSizeBetween(1, 2000);
    assertThat(site.cloud.mostOpenStreams).isEqualTo(1);
  }

  @Test
  void scatteredAlarmsGoAheadInOrderAndOnceAcrossARestart() {
    site = new SlowSite("");
    site.append(SHARED, 1000, READING, ALARM, DEBUG);
    site.start();
    site.run(30);
    site.stop();
    assertThat(site.rowsOf(ALARM)).hasSizeBetween(50, 900);
    assertThat(site.progress(SHARED).counts().delivered()).isEqualTo(site.cloud.arrivals.size());
    assertThat(site.progress(SHARED).settled().ranges()).hasSizeLessThan(2);

    site.start();
    site.runUntil(() -> site.rowsOf(ALARM).size() >= 1000);
    assertThat(site.cloud.arrivals).hasSizeLessThan(1500);
    site.runUntil(() -> site.progress(SHARED).counts().queued() == 0);
    for (String route : new String[] {ALARM, READING, DEBUG}) {
      assertThat(site.rowsOf(route)).hasSize(1000).isSorted().doesNotHaveDuplicates();
    }
    assertThat(site.progress(SHARED).counts()).isEqualTo(new RecordCounts(3000, 3000, 0, 0, 0));
    assertThat(site.cloud.batches).isLessThan(300);
  }

  @Test
  void alarmsInFlightAreNotSentAgainWhenTheirTableBecomesMixed() {
    site = new SlowSite("");
    site.append(SHARED, 1000, ALARM);
    site.start();
    site.run(20);
    site.append(SHARED, 1, READING, ALARM);
    site.runUntil(() -> site.progress(SHARED).counts().queued() == 0);

    assertThat(site.rowsOf(ALARM)).hasSize(1001).isSorted().doesNotHaveDuplicates();
    assertThat(site.progress(SHARED).counts()).isEqualTo(new RecordCounts(1002, 1002, 0, 0, 0));
  }

  @Test
  void anAlarmIsFoundWithoutReadingTheBacklogAlsoAfterARestart() {
    site = new SlowSite("");
    site.start();
    site.stop();
    site.append(SHARED, 10_000, READING);
    site.append(SHARED, 1, ALARM);
    site.start();
    site.runUntil(() -> site.rowsOf(ALARM).size() == 1);
    site.append(SHARED, 10_000, READING);
    site.run(1);
    site.timeAlarm(SHARED);
    site.append(SHARED, 10_000, READING);
    site.stop();
    site.append(SHARED, 1, ALARM);
    site.start();
    site.runUntil(() -> site.rowsOf(ALARM).size() == 3);

    assertThat(site.recordsRead - site.cloud.arrivals.size()).isLessThan(2000);
  }

  @Test
  void aReloadChangesThePriorityOfWhatIsQueued() {
    site = new SlowSite("");
    site.prioritize(Map.of());
    site.append(SHARED, 300, READING, READING, READING, ALARM);
    site.start();
    site.run(25);
    assertThat(site.cloud.arrivals.stream().map(row -> row.json().replaceAll("\\D", "")).toList())
        .isNotEmpty()
        .isSorted();

    site.prioritize(Map.of(ALARM, Priority.HIGH));
    site.runUntil(() -> site.rowsOf(ALARM).size() >= 250);
    assertThat(site.rowsOf(READING)).hasSizeLessThan(550);
    site.prioritize(Map.of(READING, Priority.HIGH));
    site.runUntil(() -> site.progress(SHARED).counts().queued() == 0);
    assertThat(site.rowsOf(ALARM)).hasSize(300).isSorted().doesNotHaveDuplicates();
    assertThat(site.rowsOf(READING)).hasSize(900).isSorted().doesNotHaveDuplicates();
    assertThat(site.progress(SHARED).counts()).isEqualTo(new RecordCounts(1200, 1200, 0, 0, 0));
  }

  @ParameterizedTest
  @EnumSource(names = {"TIMEOUT", "UNREACHABLE", "TABLE"})
  void aBrokenAlarmTableLeavesTheLinkToTheOthers(Problem problem) {
    site = new SlowSite("");
    site.cloud.broken.put(OWN, problem);
    site.append(OWN, 1, ALARM);
    site.append(SHARED, 5000, READING);
    site.start();
    site.run(100);
    site.cloud.arrivals.clear();
    site.run(100);

    assertThat((double) site.cloud.arrivals.size() * SlowSite.ROW_BYTES)
        .isGreaterThan(0.8 * 100 * SlowCloud.BYTES_A_SECOND);
  }

  @Test
  void alarmsDoNotWaitOutALongBackoff() {
    site = new SlowSite("max_backoff: 1h");
    site.cloud.broken.put(OWN, Problem.UNREACHABLE);
    site.append(OWN, 1, ALARM);
    site.start();
    site.runUntil(() -> site.cloud.opens.size() == 14);
    site.cloud.broken.clear();

    assertThat(site.timeAlarm(OWN)).isLessThan(Duration.ofSeconds(21));
  }
}
