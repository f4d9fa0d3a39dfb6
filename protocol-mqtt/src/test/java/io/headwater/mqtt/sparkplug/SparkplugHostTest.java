package io.headwater.mqtt.sparkplug;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.model.Receipt;
import io.headwater.core.testing.TestGateway;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SparkplugHostTest {
  @Test
  void theTimestampNeverFallsThoughTheClockIsUnsetAfterARestart(@TempDir Path directory)
      throws IOException {
    try (QueueFixture queue = new QueueFixture(directory)) {
      assertThat(begin(queue, SparkplugHost.Version.V2_2, 5000).will())
          .isEqualTo(new SparkplugHost.State("STATE/scada", "OFFLINE"));
      TestGateway.eventually().until(() -> !queue.queue().state("sparkplug-host").isEmpty());
      queue.restart();
      assertThat(begin(queue, SparkplugHost.Version.V3_0, 10).will())
          .isEqualTo(
              new SparkplugHost.State(
                  "spBv1.0/STATE/scada", "{\"online\":false,\"timestamp\":5001}"));
    }
  }

  private static SparkplugHost.Session begin(
      QueueFixture queue, SparkplugHost.Version version, long millis) throws IOException {
    MachineClock clock =
        () -> new Receipt(millis * 1000, new UUID(0, 0), 0, Receipt.ClockState.UNKNOWN);
    return new SparkplugHost(new SparkplugHost.Settings("scada", version), queue.ingest(), clock)
        .begin();
  }
}
