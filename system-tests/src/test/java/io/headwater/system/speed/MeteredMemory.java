package io.headwater.system.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.text.Sizes;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/**
 * A metered gateway's peak memory under a steady load and a backlog: first as Arrow, and then with
 * every table fallen back to the SDK, so that one process has used both clients.
 */
record MeteredMemory(Path scratch, Report report) {
  private static final int ROWS_A_SECOND = 50_000;
  private static final Duration STEADY = Duration.ofSeconds(4);
  private static final Duration FILLING = Duration.ofSeconds(2);
  private static final int SDK_ROWS = 400_000;
  private static final int MOST_SDK_ROWS_A_TABLE = 50_000;

  void run(int tables) throws IOException {
    String load = tables + (tables == 1 ? " table" : " tables");
    try (BenchmarkGateway gateway =
            BenchmarkGateway.start(scratch, Report.JUDGED, BenchmarkGateway.METERED);
        Fleet fleet = gateway.mqtt(100, 100, tables)) {
      load(gateway, fleet);
      gateway.checkAllCameAsArrow(true);
      gateway.finish(report, "metered, " + load);

      gateway.standIn.refuseArrowRows(row -> true);
      load(gateway, fleet);
      gateway.finish(report, "metered, " + load + ", fallen back to the SDK");
    }
    report.note("Peak resident MB: the bare SDK, " + load, (double) bareSdk(tables) / Sizes.MB);
  }

  private static void load(BenchmarkGateway gateway, Fleet fleet) throws IOException {
    fleet.offer(ROWS_A_SECOND, STEADY);
    gateway.process.cli("pause").ok();
    fleet.flood(FILLING);
    gateway.process.cli("resume").ok();
    gateway.drain();
  }

  private long bareSdk(int tables) throws IOException {
    List<String> rows = BareSdk.rows(Math.min(SDK_ROWS / tables, MOST_SDK_ROWS_A_TABLE));
    LongAdder arrived = new LongAdder();
    try (ZerobusStandIn standIn = BenchmarkGateway.cloud(row -> arrived.increment())) {
      long peak = SdkProcess.send(scratch, standIn, Map.of(), rows, tables);
      assertThat(arrived.sum()).isEqualTo((long) rows.size() * tables);
      return peak;
    }
  }
}
