package io.headwater.system.speed;

import io.headwater.system.rig.Mosquitto;
import io.headwater.system.rig.SlowDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.HdrHistogram.Histogram;

/** MQTT beside Mosquitto: rates, ack times, and the backlog that the outage leaves. */
record MqttRace(Path scratch, Duration delay, Report report) {
  private static final String DOWN = "Headwater, destination down";
  private static final String FORWARDING = "Headwater, forwarding";
  private static final String MOSQUITTO = "Mosquitto, from memory";

  /** It takes more when the kernel may gather its acks. For ack times it is told not to. */
  private static final String MOSQUITTO_DEFAULT = "set_tcp_nodelay false";

  /** While forwarding, senders stand still whenever this many records have not arrived. */
  private static final long MOST_UNDER_WAY = 100_000;

  private record Shape(int clients, int window) {
    @Override
    public String toString() {
      return String.format(Locale.ROOT, "MQTT, %d × %,d in flight", clients, window);
    }
  }

  void run() throws Exception {
    List<Shape> shapes = List.of(new Shape(50, 100), new Shape(200, 1), new Shape(1, 1000));
    Map<String, String> slow = new SlowDisk(scratch).environment(delay);
    try (Site down = Site.start(scratch, delay);
        Site forwarding = Site.start(scratch, delay);
        Mosquitto mosquitto =
            new Mosquitto(Files.createTempDirectory(scratch, "broker-"), slow, MOSQUITTO_DEFAULT)) {
      down.standIn.down();
      for (Shape shape : shapes) {
        System.out.println(shape + ", syncs " + delay.toMillis() + " ms");
        Rounds rounds = race(shape, down, forwarding, mosquitto);
        for (String server : List.of(DOWN, FORWARDING, MOSQUITTO)) {
          report.rate(shape.toString(), server, delay, rounds.median(server));
        }
        if (delay.equals(Report.JUDGED) && shape.equals(shapes.get(0))) {
          judgePeak(rounds, down, forwarding);
        } else if (delay.equals(Report.JUDGED)) {
          judgeAgainstLimit(shape, rounds);
        }
      }
      down.finish(report, "MQTT, destination down, then draining");
      forwarding.finish(report, "MQTT, forwarding");
    }
  }

  private Rounds race(Shape shape, Site down, Site forwarding, Mosquitto mosquitto)
      throws Exception {
    try (Fleet toDown = down.mqtt(shape.clients(), shape.window());
        Fleet toForwarding = forwarding.mqtt(shape.clients(), shape.window());
        Fleet toMosquitto = fleet(mosquitto, shape)) {
      BooleanSupplier isBehind = () -> forwarding.readings.missing() > MOST_UNDER_WAY;
      return new Rounds()
          .add(DOWN, () -> down.measure(() -> toDown.flood(Rounds.LENGTH)))
          .add(
              FORWARDING,
              () -> {
                // The time includes the delivery of the last record.
                return forwarding.measure(
                    () -> {
                      long acks = toForwarding.flood(Rounds.LENGTH, isBehind);
                      forwarding.drain();
                      return acks;
                    });
              })
          .add(
              MOSQUITTO,
              () -> Sample.of(mosquitto.process(), () -> toMosquitto.flood(Rounds.LENGTH)))
          .run();
    }
  }

  private void judgePeak(Rounds rounds, Site down, Site forwarding) throws Exception {
    Sample peer = rounds.median(MOSQUITTO);
    report.against("MQTT 50 × 100, destination down ÷ Mosquitto", rounds.median(DOWN), peer, 1);
    report.against("MQTT 50 × 100, forwarding ÷ Mosquitto", rounds.median(FORWARDING), peer, 0.5);
    double syncMillis = delay.toMillis();
    try (Fleet lone = forwarding.mqtt(1, 1);
        Fleet toDown = down.mqtt(50, 1000);
        Fleet toForwarding = forwarding.mqtt(50, 1000);
        Mosquitto prompt = new Mosquitto(Files.createTempDirectory(scratch, "broker-"));
        Fleet toMosquitto = fleet(prompt, new Shape(50, 1000))) {
      report.atMost("A lone sender's median ack, ms", ackMillis(lone, 50, 50), 1.2 * syncMillis);
      report.atMost(
          "p99 ack at half the peak rate, destination down, ms",
          ackMillis(toDown, rounds.median(DOWN).perSecond() / 2, 99),
          4 * syncMillis);
      report.atMost(
          "p99 ack at half the peak rate, forwarding, ms",
          ackMillis(toForwarding, rounds.median(FORWARDING).perSecond() / 2, 99),
          4 * syncMillis);
      report.note(
          "p99 ack at 10,000 a second, forwarding, ms", ackMillis(toForwarding, 10_000, 99));
      report.note("p99 ack at 10,000 a second, Mosquitto, ms", ackMillis(toMosquitto, 10_000, 99));
    }
    report.atMost(
        "Disk used by a backlog ÷ its payload",
        (double) down.gateway.queueBytes() / down.readings.sentBytes(),
        1.0 / 3);
  }

  private void judgeAgainstLimit(Shape shape, Rounds rounds) {
    double limit = shape.clients() * shape.window() * 1000.0 / delay.toMillis();
    for (String server : List.of(DOWN, FORWARDING)) {
      report.atLeast(
          shape + server.substring(server.indexOf(',')) + " ÷ the limit",
          rounds.median(server).perSecond() / limit,
          0.75);
    }
  }

  private static double ackMillis(Fleet fleet, double perSecond, double percentile)
      throws IOException {
    fleet.offer(perSecond, Rounds.LENGTH);
    Histogram times = fleet.offer(perSecond, Rounds.LENGTH.multipliedBy(Rounds.COUNT));
    return times.getValueAtPercentile(percentile) / 1e6;
  }

  private static Fleet fleet(Mosquitto mosquitto, Shape shape) throws IOException {
    return new Fleet(
        mosquitto.port(),
        shape.clients(),
        shape.window(),
        index -> new Dialect.Mqtt(Site.TABLE),
        new Readings());
  }
}
