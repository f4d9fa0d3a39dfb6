package io.headwater.system.speed;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Protocol;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.SlowDisk;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/** The packaged gateway with default settings, a slow disk, and the stand-in as its destination. */
final class BenchmarkGateway implements AutoCloseable {
  static final String TABLE = table(0);

  /** With the usual five minutes, a run would wait that long for its last rows. */
  static final String METERED = "    link: metered\n    flush_period: 100ms\n";

  private static final long MOST_UNDER_WAY = 100_000;

  final NumberedReadings readings;
  final ZerobusStandIn standIn;
  final GatewayProcess process;

  /** Does not start the gateway. The settings follow the destination's keys. */
  BenchmarkGateway(Path directory, Duration syncDelay, String settings) throws IOException {
    this(directory, syncDelay, settings, new NumberedReadings(), ZerobusStandIn.start());
  }

  BenchmarkGateway(
      Path directory,
      Duration syncDelay,
      String settings,
      NumberedReadings readings,
      ZerobusStandIn empty)
      throws IOException {
    this.readings = readings;
    standIn = setUp(empty, readings.columns, readings::arrive);
    process =
        new GatewayProcess(directory, GatewayProcess.zerobus(standIn) + settings)
            .with(new SlowDisk(directory).environment(syncDelay));
  }

  static BenchmarkGateway start(Path scratch, Duration syncDelay) throws IOException {
    return start(scratch, syncDelay, "");
  }

  static BenchmarkGateway start(Path scratch, Duration syncDelay, String settings)
      throws IOException {
    BenchmarkGateway gateway =
        new BenchmarkGateway(Files.createTempDirectory(scratch, "site-"), syncDelay, settings);
    gateway.process.start();
    return gateway;
  }

  /** A stand-in with a hundred tables, whose acks take 150 ms. */
  static ZerobusStandIn cloud(Consumer<String> onRow) {
    return setUp(ZerobusStandIn.start(), NumberedReadings.COLUMNS, onRow);
  }

  private static ZerobusStandIn setUp(
      ZerobusStandIn cloud, String columns, Consumer<String> onRow) {
    IntStream.range(0, 100).forEach(number -> cloud.table(table(number), columns));
    cloud.ackDelay(Duration.ofMillis(150));
    cloud.checkOneRowIn(100);
    cloud.onRow(row -> onRow.accept(row.json()));
    return cloud;
  }

  static String table(int number) {
    return "main.iot.readings_" + number;
  }

  Fleet mqtt(int connections, int window) throws IOException {
    return mqtt(connections, window, 1);
  }

  Fleet mqtt(int connections, int window, int tables) throws IOException {
    return new Fleet(
        process.port(Protocol.MQTT),
        connections,
        window,
        index -> new FleetProtocol.Mqtt(table(index % tables)),
        readings);
  }

  Fleet http(int connections) throws IOException {
    return new Fleet(
        process.port(Protocol.HTTP),
        connections,
        1,
        index -> new FleetProtocol.Http(TABLE),
        readings);
  }

  Producers kafka(int count) {
    return new Producers(process.port(Protocol.KAFKA), count, TABLE, readings);
  }

  Sample measure(Callable<Long> work) throws Exception {
    return Sample.of(process.program().process().toHandle(), work);
  }

  /** Holds the senders to the pace of delivery, and returns their acks once all have arrived. */
  long floodAndDrain(Fleet fleet, Duration duration) throws IOException {
    long acks = fleet.flood(duration, () -> readings.missing() > MOST_UNDER_WAY);
    drain();
    return acks;
  }

  /** Ends any outage, and returns when the gateway has noticed. */
  void reconnect() {
    long before = readings.arrived();
    standIn.up();
    until(() -> readings.arrived() > before || readings.missing() == 0);
  }

  /** Fails unless every acknowledged record arrives. Returns how many were still to come. */
  long drain() {
    long missing = readings.missing();
    standIn.up();
    until(() -> readings.missing() == 0);
    return missing;
  }

  /** Or, if not expected, that none did. A figure for the wrong way would mislead. */
  void checkAllCameAsArrow(boolean expected) {
    ZerobusStandIn.Counts counts = standIn.counts();
    assertThat(counts.arrowBatchesReceived()).isEqualTo(expected ? counts.batchesReceived() : 0);
  }

  /** Checks that all has arrived, and tells the report the most memory that it took. */
  void finish(Report report, String load) throws IOException {
    drain();
    report.resident(load, process.peakResidentBytes());
  }

  @Override
  public void close() {
    process.close();
    standIn.close();
  }

  private void until(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(5))
        .failFast("the gateway has died", () -> !process.program().process().isAlive())
        .atMost(Duration.ofMinutes(5))
        .until(condition);
  }
}
