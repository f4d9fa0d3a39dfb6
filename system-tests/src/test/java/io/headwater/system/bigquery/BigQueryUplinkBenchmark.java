package io.headwater.system.bigquery;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.bigquery.standin.BigQueryStandIn;
import io.headwater.core.testing.Certificates;
import io.headwater.core.testing.CountingProxy;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * What a backlog and a quiet site cost with BigQuery, as a proxy counts TLS in both directions. The
 * site's times are scaled down, except that of the keep-alive ping, which is therefore left out.
 */
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class BigQueryUplinkBenchmark {
  private static final String TABLE = "acme-1.iot.pumps";
  private static final String COLUMNS =
      "device STRING, time TIMESTAMP, state STRING, rpm INT64, pressure FLOAT64, flow FLOAT64,"
          + " celsius FLOAT64, amps FLOAT64, hours INT64, alarm BOOL, hw_id STRING, hw_store"
          + " STRING, hw_sequence INT64, hw_received_at TIMESTAMP, hw_clock STRING, hw_gateway"
          + " STRING";
  private static final int SPEED_UP = 200;
  private static final Duration READING_PERIOD = Duration.ofSeconds(10);
  private static final Duration OBSERVED = Duration.ofMinutes(100);
  private static final int BACKLOG_ROWS = 20_000;
  private static final int ROWS_A_REQUEST = 100;

  private final Random random = new Random(1);
  private final long startMillis = System.currentTimeMillis();

  @ParameterizedTest
  @CsvSource({"fast, PT0.2S, PT15M, 240", "metered, PT5M, PT1H, 60"})
  void measuresTheBytesOfABacklogAndOfAQuietSite(
      String link, Duration flush, Duration refresh, int targetMb, @TempDir Path directory)
      throws IOException {
    Certificates certificates = new Certificates(directory.resolve("tls"));
    try (BigQueryStandIn standIn = BigQueryStandIn.startTls(certificates).table(TABLE, COLUMNS);
        CountingProxy proxy = new CountingProxy(standIn.endpoint());
        GatewayProcess gateway =
            new GatewayProcess(
                directory,
                standIn.config(
                    "credentials_file: key.json",
                    "link: " + link,
                    "flush_period: " + scaled(flush),
                    "schema_refresh: " + scaled(refresh),
                    "max_stream_age: " + scaled(Duration.ofMinutes(30))))) {
      Files.writeString(directory.resolve("key.json"), standIn.keyJson());
      // So short a token is renewed halfway, as one of an hour is after 50 minutes.
      standIn.tokenLifetime(Duration.ofMinutes(100).dividedBy(SPEED_UP));
      gateway
          .with(proxy.environment())
          .with(Map.of("SSL_CERT_FILE", certificates.ca().toString(), "NO_GCE_CHECK", "true"))
          .start();
      sendBacklog(gateway);
      long backlogBytes = proxy.bytes();
      int readings = sendQuietly(gateway);
      assertThat(standIn.rows(TABLE).size()).isGreaterThanOrEqualTo(BACKLOG_ROWS + readings);
      double monthMb =
          (proxy.bytes() - backlogBytes) / 1e6 * Duration.ofDays(30).dividedBy(OBSERVED);
      long metered = gateway.status("destinations", "main").required("uplink_bytes").asLong();
      double error = Math.abs(100.0 * metered / proxy.bytes() - 100);
      System.out.printf("| BigQuery, link: %s | Figure | At most | |%n|---|--:|--:|---|%n", link);
      System.out.printf(
          "| Bytes for each row of a backlog | %.1f | | |%n", (double) backlogBytes / BACKLOG_ROWS);
      print("MB a month for a reading every 10 s", monthMb, targetMb);
      print("Error of uplink_bytes, in percent", error, 15);
    }
  }

  private void sendBacklog(GatewayProcess gateway) {
    gateway.cli("pause").ok();
    for (int first = 0; first < BACKLOG_ROWS; first += ROWS_A_REQUEST) {
      String rows =
          IntStream.range(first, first + ROWS_A_REQUEST)
              .mapToObj(this::reading)
              .collect(joining(",", "[", "]"));
      gateway.post(TABLE, rows).join();
    }
    gateway.cli("resume").ok();
    gateway.awaitDrained();
  }

  private int sendQuietly(GatewayProcess gateway) {
    int readings = (int) OBSERVED.dividedBy(READING_PERIOD);
    long dueNanos = System.nanoTime();
    for (int i = 0; i < readings; i++) {
      dueNanos += READING_PERIOD.toNanos() / SPEED_UP;
      LockSupport.parkNanos(dueNanos - System.nanoTime());
      gateway.post(TABLE, reading(20 * i)).join();
    }
    gateway.awaitDrained();
    return readings;
  }

  /** Twenty pumps take turns. */
  private String reading(int number) {
    return String.format(
        Locale.ROOT,
        "{\"device\":\"pump-%02d\",\"time\":%d,\"state\":\"running\",\"rpm\":%d,\"pressure\":%.2f,"
            + "\"flow\":%.1f,\"celsius\":%.1f,\"amps\":%.2f,\"hours\":%d,\"alarm\":false}",
        number % 20,
        startMillis - 500L * (BACKLOG_ROWS - number) + random.nextInt(50),
        1450 + random.nextInt(40),
        4 + random.nextGaussian() / 4,
        120 + 3 * random.nextGaussian(),
        60 + 2 * random.nextGaussian(),
        11 + random.nextGaussian() / 2,
        8000 + 37 * (number % 20));
  }

  private static String scaled(Duration time) {
    return time.dividedBy(SPEED_UP).toMillis() + "ms";
  }

  private static void print(String measure, double figure, int target) {
    System.out.printf(
        "| %s | %.1f | %d | %s |%n", measure, figure, target, figure <= target ? "met" : "missed");
  }
}
