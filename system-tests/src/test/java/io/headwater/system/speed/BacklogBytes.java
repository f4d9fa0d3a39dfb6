package io.headwater.system.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.CountingProxy;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What a backlog of pumps' rows costs on the uplink: TLS in both directions, with its handshakes,
 * tokens and schemas.
 */
record BacklogBytes(Path scratch, Report report) {
  private static final String MEASURE = "Bytes for each row of a backlog: ";

  /** Slow enough that the rows' times of receipt differ, as those of a real backlog do. */
  private static final int ROWS_A_SECOND = 4000;

  private static final Duration FILLING = Duration.ofSeconds(8);

  void run() throws IOException {
    List<String> rows = new ArrayList<>();
    double plain = gateway(false, rows);
    double metered = gateway(true, new ArrayList<>());
    report.note(MEASURE + "the bare SDK", bareSdk(rows));
    report.note(MEASURE + "default", plain);
    report.note(MEASURE + "metered", metered);
    report.atMost(MEASURE + "metered ÷ default", metered / plain, 0.1);
  }

  private double gateway(boolean isMetered, List<String> arrived) throws IOException {
    Path directory = Files.createTempDirectory(scratch, "site-");
    ZerobusStandIn standIn = ZerobusStandIn.startTls(directory.resolve("tls"));
    NumberedReadings readings = PumpReadings.create();
    try (CountingProxy proxy = standIn.proxy();
        BenchmarkGateway gateway =
            new BenchmarkGateway(
                directory,
                Duration.ZERO,
                isMetered ? BenchmarkGateway.METERED : "",
                readings,
                standIn)) {
      standIn.onRow(
          row -> {
            arrived.add(row.json());
            readings.arrive(row.json());
          });
      gateway.process.with(environment(standIn, proxy)).start().cli("pause").ok();
      try (Fleet fleet = gateway.mqtt(8, 100)) {
        fleet.offer(ROWS_A_SECOND, FILLING);
      }
      gateway.process.cli("resume").ok();
      gateway.drain();
      gateway.process.awaitDrained();
      gateway.checkAllCameAsArrow(isMetered);
      return (double) proxy.bytes() / readings.sent();
    }
  }

  private double bareSdk(List<String> rows) throws IOException {
    try (ZerobusStandIn standIn = ZerobusStandIn.startTls(scratch.resolve("tls"));
        CountingProxy proxy = standIn.proxy()) {
      standIn.table(BenchmarkGateway.TABLE, PumpReadings.COLUMNS);
      SdkProcess.send(scratch, standIn, environment(standIn, proxy), rows, 1);
      assertThat(standIn.rows(BenchmarkGateway.TABLE)).hasSameSizeAs(rows);
      return (double) proxy.bytes() / rows.size();
    }
  }

  private static Map<String, String> environment(ZerobusStandIn standIn, CountingProxy proxy) {
    Map<String, String> variables = new HashMap<>(standIn.environment());
    variables.putAll(proxy.environment());
    return variables;
  }
}
