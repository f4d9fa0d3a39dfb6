package io.headwater.app.run;

import static io.headwater.app.testing.LiveGateway.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.app.testing.LiveGateway;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Derived tables in a whole gateway, as an operator sees and changes them. */
class DerivedTablesGatewayTest {
  private static final String PLAIN = "routes: [{match: 'in/{device}', table: main.iot.plc}]\n";
  private static final String DERIVED =
      """
      routes: [{match: 'in/{device}', table: main.iot.plc, time_field: ts, destinations: []},
               {match: modbus/plc1, table: main.iot.plc, destinations: []}]
      derived_tables:
        - {table: main.iot.plc_1h, from: main.iot.plc, by: [device], every: 1h, grace: 1h}
        - {table: main.iot.plc_changes, from: main.iot.plc, by: [device], deadband: {level: 0.5}}
      """;

  @TempDir Path directory;

  @Test
  void aReloadAddsThemAndAPauseADrainAndARestartKeepTheirCountsWhole() throws Exception {
    try (LiveGateway live = new LiveGateway(directory, PLAIN)) {
      assertThat(Thread.getAllStackTraces().keySet())
          .noneMatch(one -> one.getName().equals("derive"));
      rewrite(PLAIN, DERIVED);
      live.cli("reload");
      assertThat(live.cli("check")).contains("main.iot.plc_1h has windows of 3600 s, by device");
      assertThat(live.cli("table", "ddl", "derived", "--numbers", "level,rpm", "--for", "bigquery"))
          .containsSubsequence("plc_1h", "window_start TIMESTAMP", "rpm_mean FLOAT64", "hw_id")
          .containsSubsequence("plc_changes", "device STRING", "level FLOAT64", "ts TIMESTAMP")
          .containsSubsequence("plc_changes", "hw_device STRING");
      assertThat(live.cli("check", "--sample", "in/p1", "{\"level\":1} {\"level\":1.2}"))
          .containsSubsequence("plc_1h", "\"level_mean\":1.1", "plc_changes", "\"level\":1,")
          .doesNotContain("\"level\":1.2");
      live.cli("pause", "main.iot.plc_1h");
      for (String level : List.of("1.5", "1.75", "4")) {
        assertThat(live.post("in/p1", "{\"ts\":1772608509,\"level\":" + level + "}"))
            .isEqualTo(200);
      }
      live.restart();
      assertThat(live.cli("status"))
          .contains("Destination main.iot.plc_1h (derived): paused.")
          .containsPattern("main.iot.plc_1h +main.iot.plc +paused +3 +0 +3");

      rewrite(DERIVED, PLAIN);
      assertThatThrownBy(live.gateway()::reload).hasMessageContaining("backlog of 3 records");
      rewrite(PLAIN, DERIVED);
      live.cli("resume");
      until(() -> live.gateway().status().openWindows() == 1);
      assertThat(LiveGateway.send(live.admin("/metrics")).body())
          .contains("headwater_derived_open_windows{destination=\"main.iot.plc_1h\"} 1.0");
      assertThat(live.cli("drain")).contains("Drained");

      String columns = "device, typeof(window_start), window_start, count, level_min, level_mean";
      assertThat(live.cli("sql", "SELECT " + columns + " FROM main.iot.plc_1h"))
          .containsPattern("p1 +TIMESTAMP +2026-03-04.07:00\\S* +3 +1.5 +2.4166666666666665");
      assertThat(live.cli("sql", "SELECT list(level), typeof(min(ts)) FROM main.iot.plc_changes"))
          .contains("[1.5,4.0]", "TIMESTAMP");
      assertThat(live.cli("sql", "SHOW TABLES")).doesNotContainPattern("plc\\b");

      rewrite(DERIVED, PLAIN);
      live.cli("reload");
      assertThat(live.gateway().status().destinations()).hasSize(1);
    }
  }

  private void rewrite(String from, String to) throws IOException {
    Path file = directory.resolve("headwater.yaml");
    Files.writeString(file, Files.readString(file).replace(from, to));
  }
}
