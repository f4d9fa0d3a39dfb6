package io.headwater.system.speed;

import io.headwater.zerobus.standin.ZerobusStandIn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/**
 * Forwarding by a route with one {@code where} and one {@code compute}, beside that with no route.
 */
record ExpressionComparison(Path scratch, Report report) {
  private static final String PLAIN = "Headwater, forwarding";
  private static final String ROUTED = "Headwater, where and compute";
  private static final String LOAD = "MQTT, 50 × 100 in flight";

  /** Every reading passes, on a field near its end. */
  private static final String ROUTE =
      """
      routes:
        - match: "#"
          where: "rssi > -100"
          table: %s
          compute: {psi: "pressure * 0.0145038"}
      """
          .formatted(BenchmarkGateway.TABLE);

  void run() throws Exception {
    Duration delay = Report.JUDGED;
    // A row that lacked its computed value would never arrive, and so would fail the run.
    NumberedReadings readings = new NumberedReadings(", psi DOUBLE NOT NULL");
    Path site = Files.createTempDirectory(scratch, "site-");
    try (BenchmarkGateway plain = BenchmarkGateway.start(scratch, delay);
        BenchmarkGateway routed =
            new BenchmarkGateway(site, delay, ROUTE, readings, ZerobusStandIn.start())) {
      routed.process.start();
      try (Fleet toPlain = plain.mqtt(50, 100);
          Fleet toRouted = routed.mqtt(50, 100)) {
        Rounds rounds =
            new Rounds()
                .add(PLAIN, () -> plain.measure(() -> plain.floodAndDrain(toPlain, Rounds.LENGTH)))
                .add(
                    ROUTED,
                    () -> routed.measure(() -> routed.floodAndDrain(toRouted, Rounds.LENGTH)))
                .run();
        report.rate(LOAD, ROUTED, delay, rounds.median(ROUTED));
        report.against(
            "Forwarding with where and compute ÷ with no route",
            rounds.median(ROUTED),
            rounds.median(PLAIN),
            0.5);
      }
      routed.finish(report, "MQTT, where and compute");
    }
  }
}
