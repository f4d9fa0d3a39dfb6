package io.headwater.system.opcua;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.testing.Await;
import io.headwater.core.text.Sizes;
import io.headwater.opcua.testing.OpcUaServer;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Memory with 5,000 nodes that change each second, signed and encrypted, on their way to Zerobus.
 * It measures, so it runs only when named: docs/reference/measurements.md has the command.
 */
class OpcUaBenchmark {
  private static final int NODES = 5000;
  private static final int SECONDS = Integer.getInteger("seconds", 120);
  private static final long MEMORY_LIMIT = 320L * Sizes.MB;
  private static final String TABLE = "main.iot.line";
  private static final String COLUMNS =
      "name STRING, node_id STRING, time TIMESTAMP, status STRING, value DOUBLE";
  private static final String SOURCE =
      """
      sources:
        line1:
          type: opcua
          url: %s
          username: operator
          password: s3cret
          subtrees: {line: "nsu=urn:plant;s=Line"}
      routes:
        - {match: opcua/line1, table: main.iot.line}
      """;

  @TempDir Path directory;

  @Test
  void fiveThousandNodesChangeEachSecond() throws IOException {
    try (OpcUaServer server = new OpcUaServer(directory.resolve("server"));
        ZerobusStandIn cloud = ZerobusStandIn.start().table(TABLE, COLUMNS);
        GatewayProcess gateway =
            new GatewayProcess(
                directory.resolve("gateway"),
                GatewayProcess.zerobus(cloud) + SOURCE.formatted(server.url()))) {
      LongAdder arrived = new LongAdder();
      cloud.onRow(row -> arrived.increment());
      String names =
          "Array.from({length: " + NODES + "}, (_, i) => `Line.Machine${i % 50}.Sensor${i}`)";
      server.run(names + ".forEach(name => add(name, 0))");
      gateway.cli("trust", "line1", "--yes").ok();
      gateway.start();
      Await.until("the first values", () -> arrived.sum() >= NODES);

      long changes = (long) NODES * SECONDS;
      long startNanos = System.nanoTime();
      Duration cpuBefore = cpuTime(gateway);
      server.run("tick(" + names + ", " + SECONDS + ")");
      await()
          .pollInterval(Duration.ofMillis(200))
          .atMost(Duration.ofSeconds(60 + 3L * SECONDS))
          .until(() -> arrived.sum() >= NODES + changes);
      double seconds = (System.nanoTime() - startNanos) / 1e9;
      JsonNode source = gateway.status("sources", "line1");
      System.out.printf(
          Locale.ROOT,
          "%d changes in %.1f s; resident %s, at most %s; %.0f%% of a core; %d threads%n",
          changes,
          seconds,
          Sizes.format(gateway.residentBytes()),
          Sizes.format(gateway.peakResidentBytes()),
          cpuTime(gateway).minus(cpuBefore).toMillis() / seconds / 10,
          gateway.threads());

      assertThat(source.path("stored").asLong()).isEqualTo(NODES + changes);
      assertThat(source.path("gaps").asLong() + source.path("overflows").asLong()).isZero();
      assertThat(gateway.peakResidentBytes()).isLessThanOrEqualTo(MEMORY_LIMIT);
    }
  }

  private static Duration cpuTime(GatewayProcess gateway) {
    return gateway.program().process().info().totalCpuDuration().orElseThrow();
  }
}
