package io.headwater.system.cost;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands that end the waits of a gateway that would otherwise wait for an hour. */
class RetryNowTest {
  private static final String TABLE = "main.iot.readings";

  @Test
  void aReloadAReplayAndADrainEachSendAtOnce(@TempDir Path directory) throws Exception {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "n BIGINT");
        GatewayProcess gateway =
            new GatewayProcess(
                directory, GatewayProcess.zerobus(standIn, "link: metered", "flush_period: 1h"))) {
      gateway.with(GatewayProcess.SHORT_LIVED).start();
      gateway.post(TABLE, "{\"n\":1}{\"added\":\"x\"}").join();
      gateway.cli("reload").ok();
      Await.until("the reload has sent them", () -> gateway.count("queued") == 0);
      assertThat(gateway.count("dead_letters")).isEqualTo(1);

      standIn.table(TABLE, "n BIGINT, added STRING");
      gateway.cli("dead-letters", "replay", "--all").ok();
      Await.until("the replay has sent it", () -> standIn.rows(TABLE).size() == 2);

      gateway.post(TABLE, "{\"n\":3}").join();
      gateway.cli("drain", "--timeout", "30s").ok();
      assertThat(standIn.rows(TABLE)).hasSize(3);
    }
  }
}
