package io.headwater.zerobus.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.Await;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SdkConnectionsTest {
  private static final TableName TABLE = new TableName("main.iot.pumps");

  @Test
  void streamsShareAConnectionUnlessMuchIsUnconfirmed() {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE.name(), "device STRING");
        SdkDestination destination = standIn.destination()) {
      TableStream first = destination.open(TABLE).join();
      openFour(destination);
      assertThat(standIn.counts().endpointConnections()).isOne();

      standIn.holdAcks();
      Row row = new Row(("{\"device\":\"" + "x".repeat(1000) + "\"}").getBytes(UTF_8), Set.of());
      CompletableFuture<?> confirmed = first.send(Collections.nCopies(200, row));
      Await.until("the batch has arrived", () -> standIn.counts().batchesReceived() == 1);
      openFour(destination);
      assertThat(standIn.counts().endpointConnections()).isEqualTo(3);

      standIn.releaseAcks();
      confirmed.join();
      openFour(destination);
      assertThat(standIn.counts().endpointConnections()).isEqualTo(3);
    }
  }

  private static void openFour(SdkDestination destination) {
    for (int i = 0; i < 4; i++) {
      destination.open(TABLE).join();
    }
  }
}
