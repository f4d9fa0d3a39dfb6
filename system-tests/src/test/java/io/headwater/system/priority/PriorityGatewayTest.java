package io.headwater.system.priority;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A route's priority from the config file to the table. */
class PriorityGatewayTest {
  private static final String TABLE = "main.iot.readings";
  private static final String SETTINGS =
      """
      queue: {max_size: 4MB}
      routes:
        - {match: "alarms/#", table: main.iot.readings, priority: high}
      """;

  @TempDir Path directory;

  private final Random random = new Random(5);

  @Test
  void aFullQueueTakesAlarmsAndSendsThemAheadOfTheirTablesBacklog() throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "kind STRING, note STRING");
        GatewayProcess gateway =
            new GatewayProcess(
                directory, GatewayProcess.zerobus(standIn, "max_backoff: 200ms") + SETTINGS)) {
      standIn.down();
      gateway.with(GatewayProcess.SHORT_LIVED).start();
      int readings = 0;
      while (post(gateway, TABLE, "reading") == 200) {
        assertThat(++readings).isLessThan(400);
      }
      assertThat(post(gateway, "alarms/a", "alarm")).isEqualTo(200);
      standIn.up();
      gateway.awaitDrained();

      List<String> kinds =
          standIn.values(TABLE).stream().map(row -> String.valueOf(row.get("kind"))).toList();
      assertThat(kinds).hasSize(readings + 1).containsSubsequence("alarm", "reading");
    }
  }

  private int post(GatewayProcess gateway, String source, String kind) {
    byte[] noise = new byte[36_000];
    random.nextBytes(noise);
    String note = Base64.getEncoder().encodeToString(noise);
    return gateway
        .post(source, "{\"kind\":\"" + kind + "\",\"note\":\"" + note + "\"}")
        .join()
        .statusCode();
  }
}
