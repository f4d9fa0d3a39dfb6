package io.headwater.system.speed;

import io.headwater.core.testing.Mosquitto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.Callable;

/** The time from when an MQTT message is due until its ack, at fixed offered rates. */
record AckTimes(Path scratch, Report report) {
  private static final Duration WARM_UP = Duration.ofSeconds(10);
  private static final Duration SPAN = Duration.ofSeconds(10);
  private static final double SYNC_MILLIS = Report.JUDGED.toMillis();
  private static final int CLIENTS = 50;

  /** Large enough that a slow ack does not hold back what is offered. */
  private static final int WINDOW = 1000;

  void run() throws Exception {
    try (BenchmarkGateway gateway = BenchmarkGateway.start(scratch, Report.JUDGED);
        Fleet peak = gateway.mqtt(CLIENTS, 100);
        Fleet paced = gateway.mqtt(CLIENTS, WINDOW);
        Fleet lone = gateway.mqtt(1, 1)) {
      judgeAtHalfThePeak("forwarding", gateway, () -> gateway.floodAndDrain(peak, SPAN), paced);
      report.note("p99 ack at 10,000 a second, forwarding, ms", millis(paced, 10_000, 99));
      report.atMost("A lone sender's median ack, ms", millis(lone, 50, 50), 1.2 * SYNC_MILLIS);
      gateway.standIn.down();
      judgeAtHalfThePeak("destination down", gateway, () -> peak.flood(SPAN), paced);
      gateway.finish(report, "MQTT at fixed rates");
    }
    // This one sends each ack at once, which costs it some of its peak rate.
    try (Mosquitto mosquitto = new Mosquitto(Files.createTempDirectory(scratch, "broker-"));
        Fleet paced = Fleet.mqtt(mosquitto.port(), CLIENTS, WINDOW)) {
      report.note("p99 ack at 10,000 a second, Mosquitto, ms", millis(paced, 10_000, 99));
    }
  }

  private void judgeAtHalfThePeak(
      String state, BenchmarkGateway gateway, Callable<Long> flood, Fleet paced) throws Exception {
    flood.call();
    double half = gateway.measure(flood).perSecond() / 2;
    report.atMost(
        String.format(
            Locale.ROOT,
            "p99 ack at half the peak (%,.0f,000 a second), %s, ms",
            half / 1000,
            state),
        millis(paced, half, 99),
        4 * SYNC_MILLIS);
  }

  /** Each new kind of load sets the compiler to work, so each has its own warm-up. */
  private static double millis(Fleet fleet, double perSecond, double percentile)
      throws IOException {
    fleet.offer(perSecond, WARM_UP);
    return fleet.offer(perSecond, SPAN).getValueAtPercentile(percentile) / 1e6;
  }
}
