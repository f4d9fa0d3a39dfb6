package io.headwater.zerobus.metered;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.TestLink;
import io.headwater.core.uplink.UplinkMeter;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.time.Duration;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** What an Arrow stream tells the pacing about its batches. */
class ArrowSizesTest {
  private static final String COLUMNS =
      "n BIGINT, device STRING, time TIMESTAMP, pressure DOUBLE, flow DOUBLE, celsius DOUBLE,"
          + " rpm INT, state STRING, hw_id STRING, hw_store STRING, hw_sequence BIGINT,"
          + " hw_received_at TIMESTAMP, hw_clock STRING, hw_gateway STRING";
  private static final Duration TIMEOUT = Duration.ofMinutes(1);

  @Test
  void aBatchFreesItsRowsAndShowsTheNextTableHowWellTheyCompress() {
    try (ZerobusStandIn standIn = ZerobusStandIn.start();
        MeteredDestination destination =
            new MeteredDestination(
                standIn.settings(),
                new TestLink(TIMEOUT, TIMEOUT, true).context(Map.of(), UplinkMeter.NONE))) {
      TableStream first = open(standIn, destination, 0);
      assertThat(first.wireCost().ratio()).isEqualTo(0.3);

      standIn.holdAcks();
      Row row = new Row(("{\"device\":\"" + "x".repeat(987) + "\"}").getBytes(UTF_8), Set.of());
      CompletableFuture<?> confirmed = first.send(Collections.nCopies(200, row));
      Await.until("the batch has arrived", () -> standIn.counts().batchesReceived() == 1);
      assertThat(first.heldBytes(200_000)).isEqualTo(standIn.arrowBatchBytes());
      standIn.releaseAcks();
      confirmed.join();
      assertThat(first.heldBytes(0)).isZero();

      assertThat(first.wireCost().ratio()).isLessThan(0.1);
      assertThat(open(standIn, destination, 1).wireCost().ratio()).isEqualTo(0.1);
    }
  }

  private static TableStream open(
      ZerobusStandIn standIn, MeteredDestination destination, int number) {
    String name = "main.iot.pumps_" + number;
    standIn.table(name, COLUMNS);
    TableName table = new TableName(name);
    return destination.open(table, destination.schema(table).join().schema()).join();
  }
}
