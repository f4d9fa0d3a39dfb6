package io.headwater.system.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.text.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The memory of 100,000 series in the default heap, and what derived tables add to the disk's
 * writes. It measures, so it runs only when named: docs/reference/measurements.md has the command.
 */
class DerivedBenchmark {
  private static final String DERIVED = "main.iot.derived";
  private static final int SERIES = Integer.getInteger("series", 100_000);
  private static final int NUMBERS = Integer.getInteger("numbers", 5);
  private static final int ROUNDS = 3;
  private static final int SECONDS = Integer.getInteger("seconds", 120);
  private static final String ROUTE =
      "routes: [{match: plc, table: main.iot.plc, destinations: %s}]\n";
  private static final String TABLE =
      "derived_tables: [{table: " + DERIVED + ", from: main.iot.plc, by: [device], %s}]\n";

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"every: 24h, grace: 1h", "deadband: {n0: 5, n1: 5}"})
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void aHundredThousandSeriesFitTheDefaultHeap(String rule) throws Exception {
    try (ZerobusStandIn standIn = standIn();
        GatewayProcess gateway =
            new GatewayProcess(
                directory,
                GatewayProcess.zerobus(standIn) + ROUTE.formatted("[]") + TABLE.formatted(rule))) {
      LongAdder counted = new LongAdder();
      // The kill makes the gateway send some rows again, under the same ids.
      Set<String> ids = ConcurrentHashMap.newKeySet();
      LongAdder repeats = new LongAdder();
      standIn.onRow(
          stored -> {
            JsonObject row = new JsonObject(stored.json());
            if (ids.add(row.getString("hw_id"))) {
              counted.add(row.getLong("count", 1L));
            } else {
              repeats.increment();
            }
          });
      gateway.start().cli("pause", DERIVED).ok();
      for (int first = 0; first < ROUNDS * SERIES; first += 1000) {
        String rows =
            IntStream.range(first, first + 1000)
                .mapToObj(n -> row(n % SERIES, n / SERIES))
                .collect(Collectors.joining("\n"));
        assertThat(gateway.post("plc", rows).join().statusCode()).isEqualTo(200);
      }
      long sourceBytes = gateway.count("bytes_written");
      gateway.cli("resume").ok();
      long startNanos = System.nanoTime();
      // The last commit waits for up to 5 s, which is no work.
      awaitQueued(gateway, 10_000);
      double seconds = (System.nanoTime() - startNanos) / 1e9;
      awaitQueued(gateway, 0);
      JsonNode state = gateway.status("destinations", DERIVED).required("derived");
      System.out.printf(
          Locale.ROOT,
          "%s: %d series of %d numbers, state %s, peak resident %s, %.0f rows/s, commits of %s"
              + " for the source's %s%n",
          rule,
          SERIES,
          NUMBERS,
          Sizes.format(state.required("state_bytes").asLong()),
          Sizes.format(gateway.peakResidentBytes()),
          ROUNDS * SERIES / seconds,
          Sizes.format(gateway.count("bytes_written") - sourceBytes),
          Sizes.format(sourceBytes));
      assertThat(state.required("overflows").asLong()).isZero();

      gateway.close();
      gateway.start().cli("drain").ok();
      System.out.println(
          "after a kill and a drain: "
              + repeats
              + " repeats, peak resident "
              + Sizes.format(gateway.peakResidentBytes()));
      long expected = rule.startsWith("every") ? (long) ROUNDS * SERIES : SERIES;
      assertThat(counted.sum()).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "every: 1m", "deadband: {n0: 5, n1: 5}"})
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void oneRowASecondCostsTheDisk(String rule) throws Exception {
    String tables =
        rule.isEmpty() ? ROUTE.formatted("[main]") : ROUTE.formatted("[]") + TABLE.formatted(rule);
    try (ZerobusStandIn standIn = standIn();
        GatewayProcess gateway =
            new GatewayProcess(directory, GatewayProcess.zerobus(standIn) + tables)) {
      JsonNode before = gateway.start().status();
      for (int second = 0; second < SECONDS; second++) {
        assertThat(gateway.post("plc", row(0, second)).join().statusCode()).isEqualTo(200);
        LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      }
      JsonNode after = gateway.status();
      System.out.printf(
          "%s: %d syncs and %d bytes of commits for %d rows%n",
          rule.isEmpty() ? "raw rows to the cloud" : rule,
          after.required("syncs").asLong() - before.required("syncs").asLong(),
          after.required("bytes_written").asLong() - before.required("bytes_written").asLong(),
          SECONDS);
    }
  }

  private static void awaitQueued(GatewayProcess gateway, long most) {
    await()
        .atMost(Duration.ofMinutes(10))
        .until(() -> gateway.status("destinations", DERIVED).required("queued").asLong() <= most);
  }

  private static ZerobusStandIn standIn() {
    StringBuilder columns =
        new StringBuilder("hw_id STRING, device STRING, window_start TIMESTAMP, count BIGINT");
    for (int n = 0; n < NUMBERS; n++) {
      for (String end : List.of("", "_min", "_max", "_mean", "_last")) {
        columns.append(", n").append(n).append(end).append(" DOUBLE");
      }
    }
    return ZerobusStandIn.start()
        .table(DERIVED, columns.toString())
        .table("main.iot.plc", columns.toString());
  }

  /** Each number rises by 0.25 in a round. */
  private static String row(int device, int round) {
    return IntStream.range(0, NUMBERS)
        .mapToObj(n -> ",\"n" + n + "\":" + (200 + (device + n) % 100 + round / 4.0))
        .collect(Collectors.joining("", "{\"device\":\"pump-" + device + "\"", "}"));
  }
}
