package io.headwater.storage.derive;

import static io.headwater.storage.derive.DerivingSite.DERIVED;
import static io.headwater.storage.derive.DerivingSite.START_SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Sends rows with wandering times while the power fails and syncs fail, before or after they reach
 * the disk. The derived tables must then be exactly those of a plain list of the rows.
 */
class DerivedCrashModelTest {
  private static final String CHANGES = "main.iot.changes";
  private static final String CHANGES_PER_MINUTE = "main.iot.changes_1m";
  private static final BigDecimal BAND = new BigDecimal("2.5");
  private static final String CONFIG =
      """
      routes: [{match: 'in/#', table: main.iot.plc, time_field: ts, destinations: []}]
      derived_tables:
        - {table: main.iot.derived, from: main.iot.plc, by: [device], every: 1m}
        - {table: main.iot.changes, from: main.iot.plc, by: [device], deadband: {v: 2.5}}
        - {table: main.iot.changes_1m, from: main.iot.changes, by: [device], every: 1m}
      """;

  private final List<Reading> sent = new ArrayList<>();

  private record Reading(int number, int device, long seconds, BigDecimal value) {}

  private record Figures(long count, BigDecimal min, BigDecimal max, BigDecimal sum) {
    Figures plus(Figures other) {
      return new Figures(
          count + other.count, min.min(other.min), max.max(other.max), sum.add(other.sum));
    }
  }

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void windowsAndDeadbandsAreExact(long seed, @TempDir Path directory) throws Exception {
    Random random = new Random(seed);
    boolean overflows = seed % 3 == 0;
    try (DerivingSite site = new DerivingSite(directory)) {
      site.stateBytes = overflows ? 4 * Sizes.KB : site.stateBytes;
      site.start(CONFIG);
      for (int step = 0; step < 90; step++) {
        send(site, random);
        switch (random.nextInt(30)) {
          case 0, 1 -> site.cutPower();
          case 2 -> failASync(site, site.store.gate()::fail, random);
          case 3, 4 -> failASync(site, site.store.gate()::failAfterWriting, random);
          case 5 -> site.tables.monitors().get(random.nextInt(3)).setPaused(random.nextBoolean());
          default -> site.run(random.nextInt(9));
        }
      }
      site.tables.monitors().forEach(table -> table.setPaused(false));
      site.run(200);

      assertThat(windowsOf(site.json(DERIVED))).isEqualTo(expectedWindows(sent));
      List<Reading> changes =
          site.json(CHANGES).stream().map(row -> sent.get(row.get("n").asInt())).toList();
      assertThat(changes)
          .doesNotHaveDuplicates()
          .containsAll(overflows ? List.of() : expectedChanges());
      assertThat(changes.size()).isBetween(1, overflows ? sent.size() : expectedChanges().size());
      assertThat(windowsOf(site.json(CHANGES_PER_MINUTE))).isEqualTo(expectedWindows(changes));
      assertThat(site.counts()).isEqualTo(new RecordCounts(sent.size(), sent.size(), 0, 0, 0));
      assertThat(site.store.records(DERIVED)).extracting(QueuedRecord::id).doesNotHaveDuplicates();
      assertThat(site.store.queue().state("derived." + DERIVED)).isEmpty();
      assertThat(site.tables.monitors()).allMatch(table -> table.hold() == null);
    }
  }

  private void send(DerivingSite site, Random random) {
    StringBuilder message = new StringBuilder();
    for (int rows = 1 + random.nextInt(8); rows > 0; rows--) {
      long late = random.nextInt(8) == 0 ? random.nextInt(400) - 100 : 0;
      long seconds = START_SECONDS + site.clock.elapsed().toSeconds() - late;
      BigDecimal value = BigDecimal.valueOf(random.nextInt(800), 2);
      Reading reading = new Reading(sent.size(), random.nextInt(6), seconds, value);
      sent.add(reading);
      message.append(
          "{'n':%d,'device':%d,'ts':%d,'v':%s}"
              .formatted(reading.number, reading.device, seconds, value));
    }
    site.send(message.toString());
  }

  private static void failASync(DerivingSite site, Runnable fault, Random random)
      throws IOException {
    fault.run();
    site.run(6);
    if (random.nextBoolean()) {
      site.cutPower();
    } else {
      site.store.gate().release();
      site.store.awaitWritable();
    }
  }

  private List<Reading> expectedChanges() {
    List<Reading> changes = new ArrayList<>();
    Map<Integer, Reading> last = new HashMap<>();
    Map<Integer, Long> newest = new HashMap<>();
    for (Reading reading : sent) {
      Reading before = last.get(reading.device);
      long newestSent = newest.getOrDefault(reading.device, 0L);
      if (before == null
          || reading.value.subtract(before.value).abs().compareTo(BAND) > 0
          || (before.seconds < newestSent && reading.seconds >= newestSent)) {
        changes.add(reading);
        last.put(reading.device, reading);
        newest.merge(reading.device, reading.seconds, Math::max);
      }
    }
    return changes;
  }

  private static Map<String, Figures> expectedWindows(List<Reading> readings) {
    Map<String, Figures> windows = new TreeMap<>();
    for (Reading one : readings) {
      windows.merge(
          one.device + " " + one.seconds / 60 * 60_000_000,
          new Figures(1, one.value, one.value, one.value),
          Figures::plus);
    }
    return windows;
  }

  /** Merges the rows of each window, as a reader would. */
  private static Map<String, Figures> windowsOf(List<JsonNode> rows) {
    Map<String, Figures> windows = new TreeMap<>();
    for (JsonNode row : rows) {
      BigDecimal count = row.get("count").decimalValue();
      BigDecimal sum = row.get("v_mean").decimalValue().multiply(count);
      windows.merge(
          row.get("device") + " " + row.get("window_start"),
          new Figures(
              count.longValueExact(),
              row.get("v_min").decimalValue().setScale(2, RoundingMode.UNNECESSARY),
              row.get("v_max").decimalValue().setScale(2, RoundingMode.UNNECESSARY),
              sum.setScale(2, RoundingMode.HALF_EVEN)),
          Figures::plus);
    }
    return windows;
  }
}
