package io.headwater.system.speed;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A backlog read from disk and fitted to its table, as JSON and as Arrow, beside the SDK sending
 * rows from memory.
 */
record DrainComparison(Path scratch, Duration delay, Report report) {
  private static final String LOAD = "Draining to the stand-in";
  private static final String OURS = "Headwater, from disk and fitted";
  private static final String ARROW = "Headwater, metered, as Arrow";
  private static final String SDK = "The bare SDK, from memory";

  void run() throws Exception {
    System.out.println(LOAD + ", syncs " + delay.toMillis() + " ms");
    try (BenchmarkGateway gateway = BenchmarkGateway.start(scratch, delay);
        Fleet fleet = gateway.mqtt(50, 100);
        BenchmarkGateway metered =
            BenchmarkGateway.start(scratch, delay, BenchmarkGateway.METERED);
        Fleet toMetered = metered.mqtt(50, 100);
        BareSdk sdk = new BareSdk()) {
      Rounds rounds =
          new Rounds()
              .add(OURS, () -> fillAndDrain(gateway, fleet))
              .add(ARROW, () -> fillAndDrain(metered, toMetered))
              .add(SDK, () -> sdk.flood(Rounds.LENGTH))
              .run();
      metered.checkAllCameAsArrow(true);
      for (String server : List.of(OURS, ARROW, SDK)) {
        report.rate(LOAD, server, delay, rounds.median(server));
      }
      if (delay.equals(Report.JUDGED)) {
        report.against("Draining ÷ the bare SDK", rounds.median(OURS), rounds.median(SDK), 1.0 / 3);
        report.against(
            "Draining as Arrow ÷ as JSON", rounds.median(ARROW), rounds.median(OURS), 0.5);
      }
      metered.finish(report, "draining as Arrow");
      gateway.finish(report, "draining");
    }
  }

  private static Sample fillAndDrain(BenchmarkGateway gateway, Fleet fleet) throws Exception {
    gateway.process.cli("pause").ok();
    fleet.flood(Rounds.LENGTH);
    gateway.process.cli("resume").ok();
    gateway.reconnect();
    return gateway.measure(gateway::drain);
  }
}
