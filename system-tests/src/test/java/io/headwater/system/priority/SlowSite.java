package io.headwater.system.priority;

import static io.headwater.storage.QueueFixture.DESTINATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.config.ConfigException;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Priority;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.shape.Shaper;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.storage.QueueFixture;
import io.headwater.storage.RocksQueue;
import io.headwater.system.rig.Intercepted;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** The real queue and forwarder in simulated time, with a {@link SlowCloud} and three routes. */
final class SlowSite implements AutoCloseable {
  static final String ALARM = "alarm";
  static final String READING = "reading";
  static final String DEBUG = "debug";
  static final int ROW_BYTES = 400;

  private static final Duration TICK = Duration.ofMillis(50);
  private static final String CONFIG =
      """
      destinations:
        main:
          type: zerobus
          workspace_url: https://workspace.invalid
          endpoint: 1.zerobus.invalid
          client_id: id
          client_secret: secret
          %s
      routes:
        - {match: alarm, table: main.iot.t0}
        - {match: reading, table: main.iot.t0}
        - {match: debug, table: main.iot.t0}
      """;

  final SimulatedClock clock = new SimulatedClock();
  final SlowCloud cloud = new SlowCloud(clock);

  /** How many records the forwarder has read from the queue. */
  long recordsRead;

  private final Path directory;
  private final Config config;
  private final UUID origin = UUID.randomUUID();
  private RocksQueue queue;
  private Forwarder forwarder;
  private long lastNumber;

  /** With one line of keys for its destination. Nothing is sent before {@link #start}. */
  SlowSite(Path directory, String key) throws IOException, ConfigException {
    this.directory = directory;
    this.config =
        ConfigLoader.load(
            Files.writeString(directory.resolve("config"), CONFIG.formatted(key)), Map.of());
    open();
  }

  static TableName table(int number) {
    return new TableName("main.iot.t" + number);
  }

  void start() {
    RowMaker rowMaker =
        new RowMaker(
            Shaper.of(config.routes()),
            ClockHistory.unsaved(clock),
            new GatewayIdentity("test", queue::id, Set.of()),
            cloud.traits().encoding());
    RecordQueue counted =
        Intercepted.queue(
            Intercepted.inStepWith(clock, queue),
            "read",
            (arguments, records) -> {
              recordsRead += ((List<?>) records).size();
              return records;
            });
    forwarder =
        new Forwarder(
            DESTINATION, cloud, config.destinations().get(0).forwarding(), counted, rowMaker);
    forwarder.startOn(clock);
    clock.runDue();
  }

  /** Collects the acks that are due, as a stop does, and opens the store again. */
  void stop() throws IOException {
    forwarder.setPaused(true);
    run(20);
    clock.reboot();
    queue.close();
    open();
  }

  void prioritize(Map<String, Priority> byRoute) {
    queue.prioritize(new Priorities(byRoute, null), null);
  }

  /** Queues records of these routes in turn, so many times over, and returns the last one. */
  String append(TableName table, int times, String... routes) {
    List<Change> changes = new ArrayList<>();
    String json = "";
    for (int i = 0; i < times * routes.length; i++) {
      String route = routes[i % routes.length];
      Envelope envelope =
          QueueFixture.envelope("pump")
              .withRouting(new Routing("", route, JsonFormat.JSON, List.of()));
      String start =
          "{\"route\":\"%s\",\"n\":%s,\"text\":\"".formatted(route, 100_000 + ++lastNumber);
      json = start + "x".repeat(ROW_BYTES - start.length() - 2) + "\"}";
      RecordId id = new RecordId(origin, lastNumber);
      changes.add(new Change.Enqueue(table, RecordGroup.of(id, envelope, json.getBytes(UTF_8))));
    }
    queue.write(changes).join();
    return json;
  }

  /** Queues one alarm, and returns how long it took to be confirmed. */
  Duration timeAlarm(TableName table) {
    int seen = cloud.arrivals.size();
    String alarm = append(table, 1, ALARM);
    return runUntil(
        () -> cloud.arrivals.stream().skip(seen).anyMatch(row -> row.json().equals(alarm)));
  }

  void run(int seconds) {
    Duration end = clock.elapsed().plusSeconds(seconds);
    while (clock.elapsed().compareTo(end) < 0) {
      clock.advance(TICK);
    }
  }

  Duration runUntil(BooleanSupplier isDone) {
    Duration start = clock.elapsed();
    while (!isDone.getAsBoolean()) {
      assertThat(clock.elapsed().minus(start).toMinutes()).as("minutes waited").isLessThan(15);
      clock.advance(TICK);
    }
    return clock.elapsed().minus(start);
  }

  /** The confirmed rows of a route. Their text sorts in the order in which they were queued. */
  List<String> rowsOf(String route) {
    return cloud.arrivals.stream()
        .map(SlowCloud.Arrival::json)
        .filter(json -> json.contains(route))
        .toList();
  }

  TableProgress progress(TableName table) {
    return queue.progress(DESTINATION, table);
  }

  @Override
  public void close() throws IOException {
    queue.close();
  }

  private void open() throws IOException {
    queue =
        RocksQueue.openStepped(
            directory.resolve("queue"), config.queue(), config.destinationRefs(), clock::nanos);
    prioritize(Map.of(ALARM, Priority.HIGH, DEBUG, Priority.LOW));
  }
}
