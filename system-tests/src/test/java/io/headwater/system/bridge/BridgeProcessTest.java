package io.headwater.system.bridge;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.Mosquitto;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged gateway, with a bridge as its only source. */
class BridgeProcessTest {
  private static final String TABLE = "main.iot.readings";
  private static final String TOPIC = "plant/pump-7";
  private static final String SETTINGS =
      """
      bridges:
        plant: {url: "%s", topics: "plant/#"}
      routes:
        - {match: "plant/{device}", table: main.iot.readings}
      """;

  @TempDir Path directory;

  @Test
  void deliversEverythingThoughEachSideIsKilledAndLoadsNoBroker() throws IOException {
    Path classes = directory.resolve("classes.log");
    try (Mosquitto broker = new Mosquitto(directory.resolve("broker"));
        GatewayProcess gateway =
            new GatewayProcess(
                directory.resolve("gateway"),
                GatewayProcess.LOCAL + SETTINGS.formatted(broker.url()))) {
      String config = Files.readString(gateway.configFile());
      Files.writeString(gateway.configFile(), config.replaceAll("(?m)^ +- \\{protocol.*\n", ""));
      gateway.with(
          Map.of(
              "HEADWATER_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xlog:class+load:file=" + classes));
      awaitState(gateway.start(), "connected");

      broker.publish(TOPIC, rows(0, 2000));
      gateway.program().close();
      broker.publish(TOPIC, rows(2000, 3000));
      awaitRows(gateway.start(), 3000);

      broker.close();
      awaitState(gateway, "disconnected");
      assertThat(gateway.cli("status").out()).contains("Bridge plant", "disconnected");
      broker.start();
      awaitState(gateway, "connected");
      broker.publish(TOPIC, rows(3000, 3100));
      awaitRows(gateway, 3100);

      assertThat(gateway.status().at("/bridges/0/sessions_lost").asInt()).isEqualTo(1);
      gateway.stop().ok();
      assertThat(Files.readString(classes).lines())
          .anyMatch(line -> line.contains("io.headwater.mqtt.bridge.BridgeConnection"))
          .noneMatch(line -> line.contains("com.hivemq"));
    }
  }

  private static List<String> rows(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> "{\"n\":" + n + "}").toList();
  }

  private static void awaitState(GatewayProcess gateway, String state) {
    Await.until(state, () -> gateway.status().at("/bridges/0/state").asText().equals(state));
  }

  private static void awaitRows(GatewayProcess gateway, int count) {
    String sql = "SELECT count(DISTINCT n) FROM " + TABLE + " WHERE device = 'pump-7'";
    Await.until(count + " rows", () -> gateway.cli("sql", sql).out().endsWith(count + "\n"));
  }
}
