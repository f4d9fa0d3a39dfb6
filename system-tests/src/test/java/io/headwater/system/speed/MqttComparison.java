package io.headwater.system.speed;

import io.headwater.core.testing.Mosquitto;
import io.headwater.system.rig.SlowDisk;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** MQTT beside Mosquitto: rates, and the backlog that the outage leaves. */
record MqttComparison(Path scratch, Duration delay, Report report) {
  private static final String DOWN = "Headwater, destination down";
  private static final String FORWARDING = "Headwater, forwarding";
  private static final String MOSQUITTO = "Mosquitto, from memory";

  /** It takes more when the kernel may gather its acks. */
  private static final String MOSQUITTO_DEFAULT = "set_tcp_nodelay false";

  private record Shape(int clients, int window) {
    @Override
    public String toString() {
      return String.format(Locale.ROOT, "MQTT, %d × %,d in flight", clients, window);
    }
  }

  void run() throws Exception {
    List<Shape> shapes = List.of(new Shape(50, 100), new Shape(200, 1), new Shape(1, 1000));
    Map<String, String> slow = new SlowDisk(scratch).environment(delay);
    try (BenchmarkGateway down = BenchmarkGateway.start(scratch, delay);
        BenchmarkGateway forwarding = BenchmarkGateway.start(scratch, delay);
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
          judgePeak(rounds, down);
        } else if (delay.equals(Report.JUDGED)) {
          judgeAgainstLimit(shape, rounds);
        }
      }
      down.finish(report, "MQTT, destination down, then draining");
      forwarding.finish(report, "MQTT, forwarding");
    }
  }

  private Rounds race(
      Shape shape, BenchmarkGateway down, BenchmarkGateway forwarding, Mosquitto mosquitto)
      throws Exception {
    try (Fleet toDown = down.mqtt(shape.clients(), shape.window());
        Fleet toForwarding = forwarding.mqtt(shape.clients(), shape.window());
        Fleet toMosquitto = Fleet.mqtt(mosquitto.port(), shape.clients(), shape.window())) {
      return new Rounds()
          .add(DOWN, () -> down.measure(() -> toDown.flood(Rounds.LENGTH)))
          .add(
              FORWARDING,
              () -> forwarding.measure(() -> forwarding.floodAndDrain(toForwarding, Rounds.LENGTH)))
          .add(
              MOSQUITTO,
              () -> Sample.of(mosquitto.process(), () -> toMosquitto.flood(Rounds.LENGTH)))
          .run();
    }
  }

  private void judgePeak(Rounds rounds, BenchmarkGateway down) {
    Sample peer = rounds.median(MOSQUITTO);
    report.against("MQTT 50 × 100, destination down ÷ Mosquitto", rounds.median(DOWN), peer, 1);
    report.against("MQTT 50 × 100, forwarding ÷ Mosquitto", rounds.median(FORWARDING), peer, 0.5);
    report.atMost(
        "Disk used by a backlog ÷ its payload",
        (double) down.process.queueBytes() / down.readings.sentBytes(),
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
}
