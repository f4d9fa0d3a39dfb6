package io.headwater.system.speed;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;

/**
 * The processor time that a record costs, from socket to destination, when a load grows tenfold.
 */
record Scaling(Path scratch, Report report) {
  private static final double MOST_GROWTH = 1.2;
  private static final Duration WARM_UP = Duration.ofSeconds(12);
  private static final String SMALL = "small";
  private static final String LARGE = "ten times that";

  /** The same 50,000 records a second from 100 clients. */
  void tables() throws Exception {
    try (BenchmarkGateway few = start();
        BenchmarkGateway many = start();
        Fleet toFew = few.mqtt(100, 1000, 10);
        Fleet toMany = many.mqtt(100, 1000, 100)) {
      warmUp(toFew, toMany, 50_000);
      judge("100 tables ÷ 10", () -> offer(few, toFew, 50_000), () -> offer(many, toMany, 50_000));
      many.finish(report, "100 tables");
    }
  }

  /** The same 10,000 records a second. */
  void connections() throws Exception {
    try (BenchmarkGateway few = start();
        BenchmarkGateway many = start();
        Fleet toFew = few.mqtt(1000, 10);
        Fleet toMany = many.mqtt(10_000, 10)) {
      warmUp(toFew, toMany, 10_000);
      judge(
          "10,000 connections ÷ 1,000",
          () -> offer(few, toFew, 10_000),
          () -> offer(many, toMany, 10_000));
      many.finish(report, "10,000 MQTT connections");
    }
    try (BenchmarkGateway gateway = start();
        Fleet fleet = gateway.http(10_000)) {
      offer(gateway, fleet, 10_000);
      fleet.flood(Rounds.LENGTH);
      gateway.finish(report, "10,000 HTTP connections");
    }
  }

  /** A backlog is built and then drained. */
  void backlog() throws Exception {
    try (BenchmarkGateway gateway = start();
        Fleet fleet = gateway.mqtt(50, 100)) {
      Duration shorter = Duration.ofMillis(700);
      judge(
          "ten times the backlog",
          () -> fillAndDrain(gateway, fleet, shorter),
          () -> fillAndDrain(gateway, fleet, shorter.multipliedBy(10)));
      gateway.finish(report, "draining");
    }
  }

  private BenchmarkGateway start() throws IOException {
    return BenchmarkGateway.start(scratch, Report.JUDGED);
  }

  /** At these rates the compiler's own time would otherwise swamp the difference. */
  private static void warmUp(Fleet small, Fleet large, double perSecond) throws IOException {
    small.offer(perSecond, WARM_UP);
    large.offer(perSecond, WARM_UP);
  }

  private void judge(String what, Callable<Sample> small, Callable<Sample> large) throws Exception {
    System.out.println("The cost of a record, " + what);
    Rounds rounds = new Rounds().add(SMALL, small).add(LARGE, large).run();
    report.atMost(
        "The cost of a record, " + what,
        rounds.median(LARGE).serverMicros() / rounds.median(SMALL).serverMicros(),
        MOST_GROWTH);
  }

  private static Sample offer(BenchmarkGateway gateway, Fleet fleet, double perSecond)
      throws Exception {
    return gateway.measure(
        () -> {
          long records = fleet.offer(perSecond, Rounds.LENGTH).getTotalCount();
          gateway.drain();
          return records;
        });
  }

  private static Sample fillAndDrain(BenchmarkGateway gateway, Fleet fleet, Duration filling)
      throws Exception {
    gateway.process.cli("pause").ok();
    return gateway.measure(
        () -> {
          long records = fleet.flood(filling);
          gateway.process.cli("resume").ok();
          gateway.drain();
          return records;
        });
  }
}
