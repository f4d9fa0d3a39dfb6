package io.headwater.core.forward.priority;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.forward.SimulatedSite;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Priority;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.Priorities;
import io.headwater.core.testing.Intercepted;
import io.headwater.core.testing.TestConfig;
import io.headwater.core.testing.TestQueue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** A simulated site with a {@link SlowCloud} and three routes. */
final class SlowSite extends SimulatedSite {
  static final String ALARM = "alarm";
  static final String READING = "reading";
  static final String DEBUG = "debug";
  static final int ROW_BYTES = 400;

  private static final Map<String, Priority> PRIORITIES =
      Map.of(ALARM, Priority.HIGH, DEBUG, Priority.LOW);
  private static final Duration TICK = Duration.ofMillis(50);

  final SlowCloud cloud = new SlowCloud(clock);

  /** How many records the forwarder has read from the queue. */
  long recordsRead;

  private final ForwardSettings settings;
  private final UUID origin = UUID.randomUUID();

  private long lastNumber;

  /** With keys for its destination. Nothing is sent before {@link #start()}. */
  SlowSite(String keys) {
    super(
        "match: alarm, table: main.iot.t0",
        "match: reading, table: main.iot.t0",
        "match: debug, table: main.iot.t0");
    settings = TestConfig.overUplink(keys);
    view =
        queue ->
            Intercepted.queue(
                queue,
                "read",
                (arguments, records) -> {
                  recordsRead += ((List<?>) records).size();
                  return records;
                });
    prioritize(PRIORITIES);
  }

  void start() {
    start(cloud, settings);
    clock.runDue();
  }

  /** Collects the acks that are due, as a stop does, and opens the store again. */
  void stop() {
    forwarder.setPaused(true);
    run(20);
    clock.reboot();
    store.restart();
    prioritize(PRIORITIES);
  }

  void prioritize(Map<String, Priority> byRoute) {
    store.prioritize(new Priorities(byRoute, null));
  }

  /** Queues records of these routes in turn, so many times over, and returns the last one. */
  String append(TableName table, int times, String... routes) {
    List<Change> changes = new ArrayList<>();
    String json = "";
    for (int i = 0; i < times * routes.length; i++) {
      String route = routes[i % routes.length];
      Envelope envelope =
          TestQueue.envelope("pump")
              .withRouting(new Routing("", route, JsonFormat.JSON, List.of()));
      String start =
          "{\"route\":\"%s\",\"n\":%s,\"text\":\"".formatted(route, 100_000 + ++lastNumber);
      json = start + "x".repeat(ROW_BYTES - start.length() - 2) + "\"}";
      RecordId id = new RecordId(origin, lastNumber);
      changes.add(new Change.Enqueue(table, RecordGroup.of(id, envelope, json.getBytes(UTF_8))));
    }
    store.queue().write(changes).join();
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
    run(Duration.ofSeconds(seconds), TICK);
  }

  Duration runUntil(BooleanSupplier isDone) {
    return runUntil(Duration.ofMinutes(15), TICK, isDone);
  }

  /** The confirmed rows of a route. Their text sorts in the order in which they were queued. */
  List<String> rowsOf(String route) {
    return cloud.arrivals.stream()
        .map(SlowCloud.Arrival::json)
        .filter(json -> json.contains(route))
        .toList();
  }
}
