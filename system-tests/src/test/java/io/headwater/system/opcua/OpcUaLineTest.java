package io.headwater.system.opcua;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.Program;
import io.headwater.opcua.testing.OpcUaServer;
import io.headwater.system.rig.ExampleConfig;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of an OPC UA line, in the packaged gateway, against node-opcua. */
class OpcUaLineTest {

  /** Sets the level to each value, at that many seconds past 2026-03-04 07:15. */
  private static final String FILL =
      "%s.forEach(n => set('Tank.Level', n, 'Good', new Date(1772608500000 + 1000 * n)))";

  @TempDir Path directory;

  @Test
  void trustsTheServerStoresItsChangesAndRecoversThemAfterAKill() throws IOException {
    try (OpcUaServer server = new OpcUaServer(directory.resolve("server"));
        ZerobusStandIn cloud = ZerobusStandIn.start();
        GatewayProcess gateway =
            new GatewayProcess(directory.resolve("gateway"), example(server, cloud))) {
      server.run("add('Tank.Level', 0), add('Filler.Speed', typed('Float', 0.1))");
      server.run("add('Filler.Running', typed('Boolean', true)), " + FILL.formatted("[1]"));
      gateway.with(GatewayProcess.SHORT_LIVED).start();
      Await.until("it is refused", () -> source(gateway).path("advice").asText().contains("trust"));

      String fingerprint = server.run("fingerprint()");
      assertThat(gateway.cli("trust", "line1", "--fingerprint", fingerprint).ok())
          .contains("Test PLC", "sources/line1/client.pem", "now trusts");
      Await.until("the first values", () -> source(gateway).path("stored").asInt() == 3);

      // The server sends a message that the gateway never reads, and queues further changes.
      Await.until("a Publish", () -> server.number("waitingRequests()") > 0);
      String pid = Long.toString(gateway.program().process().pid());
      Program.run(directory, "", "sh", "-c", "kill -STOP " + pid).ok();
      server.run(FILL.formatted("[2, 3]"));
      Await.until("a message", () -> server.number("unacknowledged().length") == 1);
      gateway.close();
      server.run(FILL.formatted("[4, 5]") + ", set('Filler.Speed', 0, 'BadSensorFailure')");
      gateway.start();
      Await.until("the rest", () -> source(gateway).path("stored").asInt() >= 5);

      assertThat(source(gateway).path("gaps").asInt()).isZero();
      assertThat(gateway.program().output()).doesNotContain("s3cret", "milo");
      gateway.cli("drain").ok();
      String query =
          """
          SELECT string_agg(concat_ws(' ', name, value, bool_value), ', ' ORDER BY name, time),
            min(time), typeof(min(time)) FROM main.iot.line
          """;
      assertThat(gateway.cli("sql", query).ok())
          .contains("filler.Running true, filler.Speed 0.1, level 1.0, level 2.0, level 3.0,")
          .containsPattern("level 4.0, level 5.0 +2026-03-04.07:15:01\\S* +TIMESTAMP");
      assertThat(rows(cloud, "line_faults"))
          .singleElement()
          .asString()
          .contains("\"name\":\"filler.Speed\"", "\"status\":\"BadSensorFailure\"");
      // The window goes by the server's time, which is months before the receipt.
      assertThat(rows(cloud, "line_1m"))
          .filteredOn(row -> row.contains("\"level\""))
          .singleElement()
          .asString()
          .contains("\"window_start\":1772608500000000", "\"count\":5", "\"value_mean\":3");
    }
  }

  private static String example(OpcUaServer server, ZerobusStandIn cloud) throws IOException {
    return ExampleConfig.prepare("opcua-line", cloud)
        .replace("opc.tcp://10.0.0.6:4840", server.url())
        .replace("${OPCUA_PASSWORD}", "s3cret")
        // The test changes a value faster than that.
        .replace("    every: 250ms\n", "");
  }

  private static JsonNode source(GatewayProcess gateway) {
    return gateway.status("sources", "line1");
  }

  private static List<String> rows(ZerobusStandIn cloud, String table) {
    return cloud.rows("main.iot." + table).stream().map(ZerobusStandIn.StoredRow::json).toList();
  }
}
