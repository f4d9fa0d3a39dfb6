package io.headwater.system.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.json.Json;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code when_full: drop_oldest} from the config file to the dead-letter table. */
class DropOldestGatewayTest {
  private static final String TABLE = "main.iot.readings";
  private static final String ALARMS = "main.iot.alarms";
  private static final String LETTERS = "main.iot.letters";
  private static final int RECORDS = 400;

  @TempDir Path directory;
  private final Random random = new Random(5);

  @Test
  void anOutageKeepsTheAlarmsAndTheNewestAndTellsTheRest() throws IOException {
    try (ZerobusStandIn standIn =
            ZerobusStandIn.start()
                .table(TABLE, "n BIGINT, note STRING")
                .table(ALARMS, "n BIGINT, note STRING")
                .table(LETTERS, DeadLetterTable.COLUMNS);
        GatewayProcess gateway =
            new GatewayProcess(
                directory,
                GatewayProcess.zerobus(standIn, "max_backoff: 200ms")
                    + """
                    queue: {max_size: 4MB, when_full: drop_oldest}
                    dead_letter_table: main.iot.letters
                    routes: [{match: "alarms/#", table: main.iot.alarms, priority: high}]
                    """)) {
      standIn.down();
      gateway.with(GatewayProcess.SHORT_LIVED).start();
      for (int n = 1; n <= 100; n++) {
        assertThat(gateway.post("alarms/a", row(n)).join().statusCode()).isEqualTo(200);
      }
      for (int n = 1; n <= RECORDS; n++) {
        assertThat(gateway.post(TABLE, row(n)).join().statusCode()).isEqualTo(200);
      }
      standIn.up();
      gateway.awaitDrained();

      long dropped = gateway.count("discarded");
      assertThat(dropped).isBetween(RECORDS / 2L, RECORDS - 20L);
      assertThat(gateway.status().findValue("overwritten").asLong()).isEqualTo(dropped);
      assertThat(standIn.rows(ALARMS)).hasSize(100);
      assertThat(standIn.rows(TABLE)).hasSize(RECORDS - (int) dropped);
      assertThat(standIn.rows(TABLE).get(0).json()).startsWith("{\"n\":" + (dropped + 1) + ",");
      long told = 0;
      for (ZerobusStandIn.StoredRow stored : standIn.rows(LETTERS)) {
        JsonNode notice = Json.MAPPER.readTree(stored.json());
        assertThat(notice.path("kind").asText()).isEqualTo("cleared");
        assertThat(notice.path("first_sequence").asLong()).isEqualTo(told + 1);
        told = notice.path("last_sequence").asLong();
      }
      assertThat(told).isEqualTo(dropped);
    }
  }

  private String row(int n) {
    byte[] noise = new byte[18_000];
    random.nextBytes(noise);
    return "{\"n\":" + n + ",\"note\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}";
  }
}
