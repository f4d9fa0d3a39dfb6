package io.headwater.system.modbus;

import static io.headwater.modbus.point.Area.COIL;
import static io.headwater.modbus.point.Area.HOLDING;
import static io.headwater.modbus.point.Area.INPUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.Program;
import io.headwater.modbus.testing.PymodbusServer;
import io.headwater.system.rig.GatewayProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged gateway reads pymodbus over TCP and a pty, into the local database. */
class ModbusGatewayTest {
  private static final String PLC =
      """
      routes:
        - {match: "modbus/{device}", table: "main.iot.{device}"}
      sources:
        plc1:
          type: modbus
          url: %s
          every: 100ms
          timeout: 20s
          points:
            volts: {holding: 2, type: float32, order: CDAB}
            level: {input: 1, type: int16, scale: 0.1}
            running: {coil: 0}
            gone: {holding: 4}
      """;
  private static final String METERS =
      """
      meter2: {type: modbus, url: "%1$s", unit: 2, every: 100ms, timeout: 20s, points: {kwh: {input: 0}}}
      meter3: {type: modbus, url: "%1$s", unit: 3, every: 100ms, timeout: 20s, points: {kwh: {input: 0}}}
      """;

  @TempDir Path directory;

  @Test
  void storesPollsAndLoadsTheSerialLibraryInPlaceOnlyWhenAPortIsConfigured() throws IOException {
    try (PymodbusServer server = new PymodbusServer(directory);
        GatewayProcess gateway = new GatewayProcess(directory.resolve("gateway"), plc(server))) {
      server.set(1, HOLDING, 2, 0x828F, 0x4366);
      server.set(1, INPUT, 1, 364);
      server.set(1, COIL, 0, 1);
      server.set(2, INPUT, 0, 22);
      server.set(3, INPUT, 0, 33);
      gateway.with(GatewayProcess.SHORT_LIVED).start();
      awaitRecord(gateway, "plc1");
      assertThat(gateway.status("sources", "plc1").get("failures").toString())
          .contains("gone", "illegal data address");
      assertThat(mappedFiles(gateway)).doesNotContain("libjSerialComm");

      gateway.configure(plc(server) + METERS.formatted(server.rtuUrl()).indent(2).stripTrailing());
      gateway.cli("reload").ok();
      awaitRecord(gateway, "meter2");
      awaitRecord(gateway, "meter3");
      assertThat(mappedFiles(gateway)).contains("/native/libjSerialComm.so");
      Program.Result browse = gateway.cli("browse", "meter2");
      assertThat(browse.status()).isNotZero();
      assertThat(browse.err()).contains("the serial port is in use");

      Program.Result stopped = gateway.stop();
      assertThat(stopped.status()).isZero();
      assertThat(stopped.out() + stopped.err()).doesNotContain("is disconnected", "is blocked");
      String query =
          """
          SELECT DISTINCT concat_ws(' ', typeof(p.time), abs(epoch(p.time) - epoch(now())) < 600,
            volts, level, running, two.kwh, three.kwh) AS found
          FROM main.iot.plc1 p, main.iot.meter2 two, main.iot.meter3 three
          """;
      assertThat(gateway.cli("sql", query).ok()).contains("TIMESTAMP true 230.51 36.4 true 22 33");
    }
  }

  private static String plc(PymodbusServer server) {
    return GatewayProcess.LOCAL + PLC.formatted(server.tcpUrl());
  }

  /** Waits until a source's table has delivered a record. */
  private static void awaitRecord(GatewayProcess gateway, String source) {
    Await.until(
        source + " has a row",
        () ->
            gateway.status().get("tables").findParents("delivered").stream()
                .anyMatch(
                    table ->
                        table.toString().contains("main.iot." + source)
                            && table.get("delivered").asLong() > 0));
  }

  private static String mappedFiles(GatewayProcess gateway) throws IOException {
    return Files.readString(Path.of("/proc/" + gateway.program().process().pid() + "/maps"));
  }
}
