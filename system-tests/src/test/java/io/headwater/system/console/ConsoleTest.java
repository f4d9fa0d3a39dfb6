package io.headwater.system.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import io.headwater.modbus.point.Area;
import io.headwater.modbus.testing.PymodbusServer;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sets a gateway up, and has {@code src/test/browser/console.js} use its console in Chromium. */
class ConsoleTest {
  private static final Path BROWSER = Program.CHECKOUT.resolve("system-tests/src/test/browser");
  private static final String TABLE = "main.iot.readings";
  private static final String COLUMNS = "id STRING, n BIGINT, on BOOLEAN, note STRING";
  private static final String SETTINGS =
      """
      routes:
        - {match: readings, table: main.iot.readings, device: id}
        - {match: alarms, table: main.iot.readings, device: id, filter: {note: urgent}}
        - {match: modbus/plc1, table: main.iot.plc, destinations: []}
      derived_tables:
        - {table: main.iot.plc_daily, from: main.iot.plc, every: 1d}
      sources:
        plc1: {type: modbus, url: "%s", every: 5s, timeout: 20s, points: {volts: {holding: 2}, level: {input: 50}}}
      bridges:
        plant: {url: "mqtt://127.0.0.1:%2$d", topics: [readings]}
      fleet_config: {url: "http://127.0.0.1:%2$d/pumps.yaml"}
      """;

  @TempDir Path directory;

  @Test
  void anOperatorUsesTheConsoleInABrowser() throws IOException {
    Needs.program("node");
    Needs.program("chromium");
    Needs.that(
        Files.exists(BROWSER.resolve("node_modules/playwright-core")),
        "needs npm install in " + BROWSER);
    try (PymodbusServer plc = new PymodbusServer(directory);
        ZerobusStandIn standIn = ZerobusStandIn.start();
        GatewayProcess gateway =
            new GatewayProcess(
                directory,
                GatewayProcess.zerobus(standIn)
                    + SETTINGS.formatted(plc.tcpUrl(), GatewayProcess.freePort()))) {
      plc.set(1, Area.HOLDING, 2, 230);
      standIn.table(TABLE, COLUMNS).table("main.iot.plc_daily", "count INT");
      browse(gateway.with(GatewayProcess.SHORT_LIVED).start(), standIn);
    }
  }

  private void browse(GatewayProcess gateway, ZerobusStandIn standIn) {
    String printed = gateway.cli("console").ok();
    assertThat(printed).contains("ssh -N -L " + gateway.adminUrl("/").getPort() + ":127.0.0.1:");

    List<String> command =
        List.of(
            "node",
            BROWSER.resolve("console.js").toString(),
            printed.lines().findFirst().orElseThrow(),
            gateway.url("/ingest/"),
            gateway.dataDir().resolve("admin.token").toString(),
            Path.of("target/console").toAbsolutePath().toString());
    try (Program browser = new Program(directory, Map.of(), "", command)) {
      awaitRequest(browser, "create the table");
      standIn.table("main.iot.missing", "n BIGINT");
      gateway.cli("reload").ok();
      awaitRequest(browser, "stop the gateway");
      gateway.close();
      awaitRequest(browser, "start the gateway");
      gateway.start();
      browser.finish().ok();
    }
  }

  private static void awaitRequest(Program browser, String request) {
    await()
        .atMost(Duration.ofMinutes(5))
        .until(() -> browser.output().contains(request) || !browser.process().isAlive());
    assertThat(browser.output()).contains(request);
  }
}
