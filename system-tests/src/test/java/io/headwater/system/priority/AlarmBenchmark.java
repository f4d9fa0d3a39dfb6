package io.headwater.system.priority;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.ShapedLink;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * How long an alarm takes over real TCP and TLS, while the backlogs of 20 tables fill 64 kbit/s
 * with a round trip of 1.2 s. The two kinds of link run side by side, on default settings.
 */
class AlarmBenchmark {
  private static final Duration ROUND_TRIP = Duration.ofMillis(1200);
  private static final int BITS_A_SECOND = 64_000;
  private static final int TABLES = 20;
  private static final int WARM_UP_SECONDS = 45;
  private static final int PAUSE_SECONDS = 15;
  private static final int TARGET_SECONDS = 30;
  private static final String COLUMNS = "text STRING";
  private static final String ROUTES =
      """
      routes:
        - {match: "alarms/own", table: main.iot.alarms, priority: high}
        - {match: "alarms/shared", table: main.iot.t0, priority: high}
      """;

  @TempDir private Path scratch;

  @Test
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  void alarmsOvertakeTheBacklog() throws Exception {
    List<Callable<List<String>>> runs = List.of(() -> run("fast"), () -> run("metered"));
    List<String> rows = new ArrayList<>();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<List<String>> run : threads.invokeAll(runs)) {
        rows.addAll(run.get());
      }
    } finally {
      threads.shutdown();
    }
    System.out.println(
        "| `link` | Table | Stream | Link in use before | Confirmed in (30 s or less) | |");
    System.out.println("|---|---|---|--:|--:|---|");
    rows.forEach(System.out::println);
  }

  private List<String> run(String kind) throws Exception {
    Path directory = Files.createDirectory(scratch.resolve(kind));
    Map<String, CompletableFuture<Long>> arrivals = new ConcurrentHashMap<>();
    // A deep queue is the hard case: everything waits behind all that was sent.
    ShapedLink.Shape shape = ShapedLink.Shape.of(BITS_A_SECOND, ROUND_TRIP).deep();
    try (ShapedLink link = new ShapedLink(directory, shape);
        ZerobusStandIn standIn = ZerobusStandIn.startTls(directory);
        GatewayProcess gateway =
            new GatewayProcess(
                directory, GatewayProcess.zerobus(standIn, "link: " + kind) + ROUTES)) {
      standIn.table("main.iot.alarms", COLUMNS);
      standIn.onRow(
          row ->
              arrivals
                  .getOrDefault(row.json(), new CompletableFuture<>())
                  .complete(System.nanoTime()));
      link.leadTo(standIn.workspaceUrl(), standIn.endpoint());
      link.putBehind(gateway).with(standIn.environment()).start();
      queueBacklog(standIn, gateway);
      awaitTraffic(link, WARM_UP_SECONDS);

      List<String> rows = new ArrayList<>();
      for (String table : List.of("own", "shared")) {
        for (String stream : List.of("cold", "warm")) {
          double inUse = awaitTraffic(link, PAUSE_SECONDS);
          String alarm = "{\"text\":\"" + table + " " + stream + "\"}";
          CompletableFuture<Long> arrival = new CompletableFuture<>();
          arrivals.put(alarm, arrival);
          long sentNanos = System.nanoTime();
          post(gateway, "alarms/" + table, alarm);
          // The ack has yet to travel back.
          long nanos = arrival.get(3, TimeUnit.MINUTES) - sentNanos + ROUND_TRIP.toNanos() / 2;
          rows.add(
              String.format(
                  Locale.US,
                  "| `%s` | %s | %s | %.0f%% | %.1f s | %s |",
                  kind,
                  table,
                  stream,
                  100 * inUse,
                  nanos / 1e9,
                  nanos <= TARGET_SECONDS * 1e9 ? "met" : "**missed**"));
        }
      }
      assertThat(standIn.rows("main.iot.t0")).as("the shared table's rows").hasSizeLessThan(5000);
      return rows;
    }
  }

  /** Noise, so that the backlog outlasts the run when it is compressed too. */
  private static void queueBacklog(ZerobusStandIn standIn, GatewayProcess gateway) {
    Random random = new Random(1);
    for (int table = 0; table < TABLES; table++) {
      standIn.table("main.iot.t" + table, COLUMNS);
      StringBuilder lines = new StringBuilder();
      byte[] noise = new byte[180];
      for (int row = 0; row < 5000; row++) {
        random.nextBytes(noise);
        lines.append("{\"text\":\"").append(HexFormat.of().formatHex(noise)).append("\"}\n");
      }
      post(gateway, "main.iot.t" + table, lines.toString());
    }
  }

  /** Waits for the bytes that fill the link for this long, and returns how full it was. */
  private static double awaitTraffic(ShapedLink link, int seconds) {
    long bytes = link.counts().up() + (long) seconds * BITS_A_SECOND / Byte.SIZE;
    long startNanos = System.nanoTime();
    await().atMost(Duration.ofMinutes(5)).until(() -> link.counts().up() >= bytes);
    return seconds * 1e9 / (System.nanoTime() - startNanos);
  }

  private static void post(GatewayProcess gateway, String source, String body) {
    assertThat(gateway.post(source, body).join().statusCode()).isEqualTo(200);
  }
}
