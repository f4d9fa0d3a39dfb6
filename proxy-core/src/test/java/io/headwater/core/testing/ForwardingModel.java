package io.headwater.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Priority;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.shape.Shaper;
import io.headwater.core.uplink.UplinkAccount;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random actions on a queue and the real forwarder, against plain lists. The seed picks the
 * actions, while the threads' timing varies. Two seeds run, unless {@code -Dseeds} says otherwise.
 */
public abstract class ForwardingModel {
  private static final int STEPS = 600;
  private static final List<TableName> TABLES =
      Stream.of("a", "b", "c").map(name -> new TableName("main.model." + name)).toList();

  /** The routes of the last table, whose priorities change. */
  private static final List<String> ROUTES = List.of("x", "y", "z");

  private static final TableName MIXED = TABLES.get(2);

  private final Vertx vertx = Vertx.vertx();
  private final UUID origin = UUID.randomUUID();
  private final Map<TableName, List<String>> accepted = new HashMap<>();
  private final Map<TableName, Set<String>> firstDeliveries = new HashMap<>();
  private TestQueue store;
  private ForwardSettings settings;
  private Priorities priorities = new Priorities(Map.of("x", Priority.HIGH), null);
  private ScriptedDestination destination;
  private String deployment;
  private int nextNumber;

  protected abstract TestQueue openQueue() throws IOException;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("seeds", 2));
  }

  @AfterEach
  void close() throws IOException {
    vertx.close().await();
    store.close();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void drainsInOrderWithExactlyTheBadRowsAsDeadLetters(long seed) throws Exception {
    Random random = new Random(seed);
    prepare(seed);
    for (int step = 0; step < STEPS; step++) {
      // An action draws as often as timing has it, which must not shift the later ones.
      act(new Random(random.nextLong()));
      store.queue().progress(TestQueue.DESTINATION).forEach(this::assertAddsUp);
    }
    // Records that appear when the store reopens must be found with no later append.
    store.gate().failAfterWriting();
    append(random);

    destination.refuseOpens(0);
    await("the queue is drained")
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofSeconds(100))
        .until(
            () -> {
              destination.answer(random);
              return store.counts().queued() == 0;
            });

    TABLES.forEach(this::assertSettled);
  }

  private void prepare(long seed) throws Exception {
    for (TableName table : TABLES) {
      accepted.put(table, new ArrayList<>());
      firstDeliveries.put(table, new LinkedHashSet<>());
    }
    // With an even seed, the tables must take turns.
    settings =
        TestConfig.local(
            "batch_records: 8, window_batches: 4, flush_period: 1ms, max_backoff: 10ms",
            "max_streams: " + (2 + seed % 2));
    store = openQueue();
    forward();
  }

  private void act(Random random) throws IOException, InterruptedException {
    int roll = random.nextInt(200);
    if (roll < 30) {
      append(random);
    } else if (roll < 33) {
      reprioritize(random);
    } else if (roll < 185) {
      destination.answer(random);
    } else if (roll < 193) {
      destination.failAStream(random);
    } else if (roll < 196) {
      destination.refuseOpens(random.nextInt(4));
    } else if (roll < 197) {
      failSyncs(random);
      append(random);
    } else if (roll < 199) {
      crash(random);
    } else {
      restart();
    }
  }

  private void reprioritize(Random random) {
    Map<String, Priority> byRoute = new HashMap<>();
    ROUTES.forEach(route -> byRoute.put(route, Priority.values()[random.nextInt(3)]));
    priorities = new Priorities(byRoute, null);
    store.prioritize(priorities);
  }

  private void append(Random random) {
    Append append = new Append(random);
    if (!append.isAcknowledged) {
      store.gate().release();
      store.awaitWritable();
      append.learnFate();
    }
  }

  private void failSyncs(Random random) {
    if (random.nextBoolean()) {
      store.gate().fail();
    } else {
      store.gate().failAfterWriting();
    }
  }

  /** The last commit, with the cursors that waited for it, may or may not reach the disk. */
  private void crash(Random random) throws IOException {
    failSyncs(random);
    Append last = new Append(random);
    assertThat(last.isAcknowledged).isFalse();
    restart();
    last.learnFate();
  }

  /** Does not wait for the old forwarder, whose destination will never answer again. */
  private void restart() throws IOException {
    vertx.undeploy(deployment);
    store.restart();
    forward();
  }

  private void forward() throws IOException {
    RecordQueue queue = store.queue();
    store.prioritize(priorities);
    destination = new ScriptedDestination((table, row) -> firstDeliveries.get(table).add(row));
    RowMaker rowMaker =
        new RowMaker(
            Shaper.of(
                TestConfig.routes(
                    ROUTES.stream()
                        .map(route -> "match: " + route + ", table: " + MIXED)
                        .toArray(String[]::new))),
            ClockHistory.open(MachineClock.system(), queue),
            new GatewayIdentity("model", () -> origin, Set.of()),
            destination.traits().timeColumn());
    Forwarder forwarder =
        new Forwarder(
            TestQueue.DESTINATION,
            destination,
            settings,
            queue,
            rowMaker,
            new UplinkAccount(
                TestQueue.DESTINATION, 0, Duration.ZERO, queue, MachineClock.system()),
            new ForwardObserver() {});
    deployment = vertx.deployVerticle(forwarder).await();
  }

  private void assertSettled(TableName table) {
    Map<Boolean, List<String>> byBadness =
        accepted.get(table).stream()
            .collect(Collectors.partitioningBy(record -> record.contains("bad")));
    List<String> good = byBadness.get(false);
    List<String> bad = byBadness.get(true);

    assertThat(byRoute(firstDeliveries.get(table).stream())).isEqualTo(byRoute(good.stream()));
    Stream<String> letters =
        store.deadLetters().stream()
            .filter(letter -> table.equals(letter.table()))
            .map(letter -> new String(letter.payload(), UTF_8));
    assertThat(byRoute(letters)).isEqualTo(byRoute(bad.stream()));
    assertThat(progress(table).counts())
        .isEqualTo(new RecordCounts(good.size() + bad.size(), good.size(), 0, bad.size(), 0));
  }

  /** Each route keeps its order, whatever becomes of its priority. */
  private static Map<String, List<String>> byRoute(Stream<String> records) {
    return records.collect(Collectors.groupingBy(ForwardingModel::routeOf));
  }

  private static String routeOf(String record) {
    return record.substring(record.indexOf(':') + 2, record.indexOf(',') - 1);
  }

  private void assertAddsUp(TableProgress progress) {
    RecordCounts counts = progress.counts();
    List<String> records = accepted.get(progress.table());
    long waiting =
        IntStream.rangeClosed(1, (int) progress.lastSequence())
            .filter(sequence -> !progress.settled().contains(sequence))
            .filter(
                sequence ->
                    sequence
                        > progress.ahead().getOrDefault(routeOf(records.get(sequence - 1)), 0L))
            .count();
    assertThat(counts.queued()).isEqualTo(waiting);
    assertThat(counts.accepted())
        .isEqualTo(
            counts.delivered() + counts.queued() + counts.deadLetters() + counts.discarded());
  }

  private TableProgress progress(TableName table) {
    return store.queue().progress(TestQueue.DESTINATION, table);
  }

  /** One write of a few records to one table, which has been answered. */
  private final class Append {
    final boolean isAcknowledged;
    private final TableName table;
    private final List<String> records = new ArrayList<>();

    Append(Random random) {
      table = TABLES.get(random.nextInt(TABLES.size()));
      List<Change> changes = new ArrayList<>();
      for (int count = 1 + random.nextInt(20); count > 0; count--) {
        String mark =
            switch (random.nextInt(50)) {
              case 0 -> "," + ScriptedDestination.NAMED;
              case 1 -> "," + ScriptedDestination.UNNAMED;
              default -> "";
            };
        String route = table.equals(MIXED) ? ROUTES.get(random.nextInt(ROUTES.size())) : "";
        String record = "{\"route\":\"" + route + "\",\"n\":" + ++nextNumber + mark + "}";
        Envelope envelope =
            TestQueue.envelope("model")
                .withRouting(new Routing("", route, JsonFormat.JSON, List.of()));
        records.add(record);
        RecordId id = new RecordId(origin, nextNumber);
        changes.add(
            new Change.Enqueue(table, RecordGroup.of(id, envelope, record.getBytes(UTF_8))));
      }
      Long sequence = store.queue().write(changes).exceptionally(refusal -> null).join();
      isAcknowledged = sequence != null;
      if (isAcknowledged) {
        assertThat(sequence).as("the next number").isEqualTo(accepted.get(table).size() + 1L);
        accepted.get(table).addAll(records);
      }
    }

    /** A write that was refused is stored whole, or not at all. */
    void learnFate() {
      long stored = progress(table).lastSequence() - accepted.get(table).size();
      assertThat(stored).isIn(0L, (long) records.size());
      accepted.get(table).addAll(records.subList(0, (int) stored));
    }
  }
}
