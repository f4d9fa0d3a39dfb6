package io.headwater.system.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sizes;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.SlowDisk;
import io.headwater.system.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What keeping messages in flight gains on a slow disk. It measures, so it runs only when named:
 * docs/performance.md has the command.
 */
class InFlightBenchmark {
  private static final String TABLE = "main.iot.readings";
  private static final Duration SYNC_DELAY = Duration.ofMillis(5);
  private static final Duration WARM_UP = Duration.ofSeconds(5);
  private static final Duration ROUND = Duration.ofSeconds(10);

  @Test
  void oneConnectionWithOneAndWithAThousandInFlight(@TempDir Path directory) throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, MqttLoad.COLUMNS);
        GatewayProcess gateway = new GatewayProcess(directory, GatewayProcess.zerobus(standIn))) {
      standIn.ackDelay(Duration.ofMillis(150));
      LongAdder arrived = new LongAdder();
      standIn.onRow(row -> arrived.increment());
      gateway.with(new SlowDisk(directory).environment(SYNC_DELAY)).start();
      long idleBytes = gateway.peakResidentBytes();
      double single;
      double thousand;
      long acknowledged;
      try (MqttLoad load = new MqttLoad(gateway.port(Protocol.MQTT), TABLE)) {
        load.run(1000, WARM_UP);
        single = load.run(1, ROUND);
        thousand = load.run(1000, ROUND);
        acknowledged = load.acknowledged();
      }
      gateway.awaitDrained();
      long peakBytes = gateway.peakResidentBytes();
      System.out.printf(
          Locale.ROOT,
          "1 in flight: %.0f/s; 1000 in flight: %.0f/s; ratio %.0f; resident: %s idle, %s at the"
              + " peak; %d acknowledged, %d arrived%n",
          single,
          thousand,
          thousand / single,
          Sizes.format(idleBytes),
          Sizes.format(peakBytes),
          acknowledged,
          arrived.sum());

      assertThat(arrived.sum()).isEqualTo(acknowledged);
      assertThat(thousand / single).isGreaterThanOrEqualTo(100);
      assertThat(peakBytes).isLessThan(256L * Sizes.MB);
    }
  }
}
