package io.headwater.system.outage;

import static io.headwater.system.outage.ReadingsTable.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server that ends streams on a timer, and stores the rows that it did not get to confirm. */
class RotationTest {
  @ParameterizedTest
  @CsvSource({"1s, 1", "5m, 2"})
  void aForeseenRotationMakesNoDuplicates(
      String maxStreamAge, int firstForeseenStream, @TempDir Path directory) throws IOException {
    try (ZerobusStandIn standIn = ReadingsTable.standIn();
        GatewayProcess gateway =
            ReadingsTable.gateway(
                directory,
                GatewayProcess.zerobus(
                    standIn, "flush_period: 10ms", "max_stream_age: " + maxStreamAge))) {
      standIn.ackDelay(Duration.ofMillis(100));
      standIn.storeUnacknowledged(true);
      standIn.rotateAfter(Duration.ofSeconds(3), Duration.ofMillis(1));
      gateway.start();
      List<String> sent = new ArrayList<>();
      Await.until(
          "a foreseen stream has been replaced",
          () -> {
            sent.addAll(
                ReadingsTable.post(
                    gateway, TABLE, ReadingsTable.numbered(sent.size(), sent.size() + 1)));
            return standIn.counts().streamsOpened() > firstForeseenStream;
          });
      gateway.awaitDrained();

      assertThat(ReadingsTable.rows(standIn).stream().distinct()).containsExactlyElementsOf(sent);
      assertThat(standIn.rows(TABLE))
          .filteredOn(row -> row.stream() >= firstForeseenStream)
          .extracting(ZerobusStandIn.StoredRow::json)
          .doesNotHaveDuplicates();
    }
  }
}
