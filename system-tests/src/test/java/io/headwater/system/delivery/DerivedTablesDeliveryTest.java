package io.headwater.system.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.api.ControlApi;
import io.headwater.app.config.ConfigLoader;
import io.headwater.bigquery.standin.BigQueryStandIn;
import io.headwater.core.testing.Await;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.json.JsonObject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DerivedTablesDeliveryTest {
  private static final String MINUTES = "main.iot.plc_1m";
  private static final String COLUMNS =
      "device STRING, window_start TIMESTAMP, count BIGINT, v_min DOUBLE, v_max DOUBLE,"
          + " v_mean DOUBLE, v_last DOUBLE, hw_id STRING, hw_sequence BIGINT";
  private static final String SETTINGS =
      """
        google: {type: bigquery, endpoint: "%s"}
      routes: [{match: "plc/{device}", table: main.iot.plc, time_field: ts, destinations: []}]
      derived_tables: [{table: main.iot.plc_1m, from: main.iot.plc, by: [device], every: 1m}]
      """;

  @Test
  void aWindowFitsItsTableInBothClouds(@TempDir Path directory) throws Exception {
    List<JsonObject> rows = new CopyOnWriteArrayList<>();
    try (ZerobusStandIn zerobus = ZerobusStandIn.start().table(MINUTES, COLUMNS);
        BigQueryStandIn google = BigQueryStandIn.start();
        GatewayProcess gateway =
            new GatewayProcess(
                directory,
                GatewayProcess.zerobus(zerobus) + SETTINGS.formatted(google.endpoint()))) {
      google.table(MINUTES, COLUMNS.replace("BIGINT", "INT64").replace("DOUBLE", "FLOAT64"));
      zerobus.onRow(row -> rows.add(new JsonObject(row.json())));
      google.onRow(row -> rows.add(new JsonObject(row.json())));
      Path key = Files.writeString(directory.resolve("key.json"), google.keyJson());
      gateway
          .with(Map.of("GOOGLE_APPLICATION_CREDENTIALS", key.toString(), "NO_GCE_CHECK", "true"))
          .with(GatewayProcess.SHORT_LIVED)
          .start();
      String readings = "{\"ts\":\"2026-03-04T07:15:09Z\",\"v\":1} {\"ts\":1772608501,\"v\":2.5}";
      assertThat(gateway.post("plc/p1", readings).join().statusCode()).isEqualTo(200);
      new AdminClient(ConfigLoader.location(gateway.configFile(), Map.of())).call(ControlApi.DRAIN);
      Await.until("both clouds have the row", () -> rows.size() >= 2);
    }

    assertThat(rows).hasSize(2);
    // Each stand-in shows a TIMESTAMP in its own way.
    assertThat(rows)
        .extracting(row -> row.getString("window_start"))
        .containsExactlyInAnyOrder("1772608500000000", "2026-03-04T07:15:00Z");
    for (JsonObject row : rows) {
      assertThat(row.getDouble("v_mean")).isEqualTo(1.75);
      assertThat(row.getDouble("v_last")).isEqualTo(1);
      assertThat(row.getString("hw_sequence")).isEqualTo("1");
      assertThat(row.getString("hw_id")).isNotEmpty().isEqualTo(rows.get(0).getString("hw_id"));
    }
  }
}
