package io.headwater.system.modbus;

import static io.headwater.modbus.point.Area.COIL;
import static io.headwater.modbus.point.Area.HOLDING;
import static io.headwater.modbus.point.Area.INPUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.modbus.testing.PymodbusServer;
import io.headwater.system.rig.ExampleConfig;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The example of a pumping station, in the packaged gateway, against pymodbus. */
class PumpingStationTest {
  @TempDir Path directory;

  @Test
  void everyPollStaysOnSiteAndOnlyMinutesAndAlarmsLeave() throws IOException {
    try (PymodbusServer plc = new PymodbusServer(directory);
        ZerobusStandIn cloud = ZerobusStandIn.start();
        GatewayProcess gateway = new GatewayProcess(directory.resolve("g"), example(plc, cloud))) {
      // 3.64 m, a flow of 230.51 with its words swapped, and 43.5 psi.
      plc.set(1, INPUT, 0, 364, 0x828F, 0x4366, 435);
      plc.set(1, COIL, 0, 1);
      plc.set(1, HOLDING, 10, 0);
      gateway.with(GatewayProcess.SHORT_LIVED).start();
      Await.until("the first state", () -> rows(cloud, "alarms").size() == 1);
      assertThat(gateway.cli("check", "--connect").ok()).contains("Source north", "6 of 6");
      plc.set(1, HOLDING, 10, 1 << 3);
      Await.until("the trip", () -> rows(cloud, "alarms").size() == 2);
      assertThat(gateway.cli("status").ok()).contains("Source north", "connected");

      gateway.close();
      plc.set(1, INPUT, 0, 460);
      plc.set(1, HOLDING, 10, 1 << 3 | 1 << 4);
      gateway.start();
      Await.until("the high level", () -> alarms(cloud).size() == 3);
      gateway.cli("drain").ok();

      assertThat(alarms(cloud))
          .containsExactly("false false 3.64", "true false 3.64", "true true 4.6");
      List<JsonObject> minutes = rows(cloud, "1m");
      long polls = minutes.stream().mapToLong(row -> row.getLong("count")).sum();
      assertThat(gateway.cli("sql", "--json", "SELECT count(*) AS n FROM main.iot.station").ok())
          .contains("{\"n\":" + polls + "}");
      assertThat(minutes)
          .allSatisfy(
              row -> {
                assertThat(row.getString("station")).isEqualTo("north");
                assertThat(row.getDouble("flow_mean")).isEqualTo(230.51);
                assertThat(row.getDouble("bar_max")).isEqualTo(3.0);
                assertThat(row.getDouble("duty_mean")).isEqualTo(1.0);
              });
      assertThat(cloud.rows("main.iot.station_1m")).allMatch(ZerobusStandIn.StoredRow::isArrow);
      assertThat(gateway.count("dead_letters")).isZero();
    }
  }

  private static String example(PymodbusServer plc, ZerobusStandIn cloud) {
    return ExampleConfig.prepare("pumping-station", cloud)
        .replace("tcp://10.0.0.5:502", plc.tcpUrl())
        .replace("every: 1s", "every: 100ms\n    timeout: 20s");
  }

  private static List<String> alarms(ZerobusStandIn cloud) {
    return rows(cloud, "alarms").stream()
        .map(
            row ->
                row.getValue("tripped")
                    + " "
                    + row.getValue("high_level")
                    + " "
                    + row.getValue("level"))
        .toList();
  }

  /** The kill may repeat a row, with the same {@code hw_id}. */
  private static List<JsonObject> rows(ZerobusStandIn cloud, String suffix) {
    return cloud.rows("main.iot.station_" + suffix).stream()
        .map(ZerobusStandIn.StoredRow::json)
        .distinct()
        .map(JsonObject::new)
        .toList();
  }
}
