package io.headwater.system.badrows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.core.testing.BadRows;
import io.headwater.core.testing.BadRows.Flaw;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged gateway and the real SDK, with a hidden schema and one bad row in twenty. */
class BadRowGatewayTest {
  private static final String TABLE = "main.iot.readings";

  @Test
  void badRowsCostAboutAStreamEachAndShowUntilTheyStop(@TempDir Path directory) throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, BadRows.COLUMNS);
        GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.zerobus(standIn))) {
      standIn.hideSchemas();
      gateway.with(GatewayProcess.SHORT_LIVED).start();
      Random random = new Random(1);
      BadRows rows = BadRows.of(400, Flaw.OUT_OF_RANGE, BadRows.places(true, random), random);
      deliver(gateway, rows);

      assertThat(standIn.rows(TABLE)).map(ZerobusStandIn.StoredRow::json).isEqualTo(rows.good());
      assertThat(standIn.counts().streamsOpened()).isLessThan(30);
      assertShows(gateway, standIn.counts().streamsOpened() - 1);

      deliver(gateway, BadRows.of(1000, Flaw.UNSEEN, n -> false, random));
      assertThat(gateway.status().findValuesAsText("health")).containsOnly("ok");
      assertThat(gateway.admin("/healthz").body()).isEqualToIgnoringNewLines("{\"alive\":true}");
      assertThat(gateway.program().output())
          .containsOnlyOnce("Rows are rejected")
          .containsOnlyOnce("Rows are no longer rejected");
    }
  }

  private static void assertShows(GatewayProcess gateway, int streams) {
    JsonNode status = gateway.status();
    for (JsonNode shown : new JsonNode[] {status.at("/tables/0"), status.at("/destinations/0")}) {
      assertThat(shown.path("health").asText()).isEqualTo("degraded");
      assertThat(shown.path("rejected_rows").asInt()).isEqualTo(20);
      assertThat(shown.path("search_streams").asInt()).isEqualTo(streams);
      assertThat(shown.path("last_error").asText()).contains("4044");
      assertThat(shown.path("advice").asText()).contains("Mend the sender", "read the schema");
    }
    HttpResponse<String> probe = gateway.admin("/healthz");
    assertThat(probe.statusCode()).isEqualTo(200);
    assertThat(probe.body())
        .contains("\"degraded\"", "\"rejected_rows\":20")
        .doesNotContain("4044");
    assertThat(gateway.admin("/readyz").statusCode()).isEqualTo(200);
    String labels = "{destination=\"main\",table=\"" + TABLE + "\"} ";
    assertThat(gateway.admin("/metrics").body())
        .contains(
            "headwater_destination_health{destination=\"main\",health=\"degraded\"} 1",
            "headwater_rejected_rows" + labels + "20",
            "headwater_search_streams" + labels + streams,
            "headwater_table_held" + labels + "0");
    assertThat(gateway.cli("status").ok())
        .contains("Bad rows: 20", "Streams spent on finding them: " + streams, "4044");
  }

  private static void deliver(GatewayProcess gateway, BadRows rows) {
    assertThat(gateway.post(TABLE, String.join("\n", rows.all())).join().statusCode())
        .isEqualTo(200);
    gateway.awaitDrained();
  }
}
