package io.headwater.core.forward;

import static io.headwater.core.testing.TestQueue.DESTINATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.model.Priority;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.Priorities;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.testing.Intercepted;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.testing.TestConfig;
import io.headwater.core.text.Sizes;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * All that can happen to lanes, at once and in simulated time. The bits of a seed pick the
 * settings. Four seeds run, unless {@code -Dseeds} says otherwise.
 */
class SimulatedLanesTest {
  private static final int STEPS = 300;
  private static final int TABLES = 3;
  private static final Duration TICK = Duration.ofMillis(50);
  private static final List<String> ROUTES = List.of("x", "y", "z");
  private static final String COPY = "copy";

  private final MemoryFixture store = new MemoryFixture(List.of(DESTINATION, COPY));
  private final SimulatedSite site =
      new SimulatedSite(
          store,
          "match: x, table: main.iot.t0",
          "match: y, table: main.iot.t0",
          "match: z, table: main.iot.t0");
  private final SimulatedClock clock = site.clock;
  private final List<String> good = new ArrayList<>();
  private final Set<String> bad = new LinkedHashSet<>();
  private ForwardSettings settings;
  private ErraticCloud cloud;
  private int records;

  static IntStream seeds() {
    Integer seeds = Integer.getInteger("seeds");
    return seeds == null ? IntStream.of(5, 8, 19, 30) : IntStream.range(0, seeds);
  }

  @BeforeEach
  void prioritize() {
    store.prioritize(new Priorities(Map.of("x", Priority.HIGH), null));
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void eachRecordIsConfirmedOnceOrIsADeadLetter(int seed) {
    boolean isTextKnown = (seed & 1) == 0;
    boolean isLiveFirst = (seed & 2) != 0;
    Random random = new Random(seed);
    clock.random().setSeed(seed);
    start(
        random,
        isTextKnown ? Problem.BAD_ROW : Problem.SUSPECT_ROW,
        "batch_records: 16, max_backoff: 1s, max_streams: " + (1 + seed % 7),
        "drain_order: " + (isLiveFirst ? "live_first" : "strict"),
        (seed & 4) == 0 ? "link: fast" : "link: metered, flush_period: 5s");
    cloud.compresses = (seed & 8) != 0;
    for (int step = 0; step < STEPS; step++) {
      act(random);
      run(TICK.multipliedBy(random.nextInt(8)));
    }
    site.account.setBudget(0);
    if (site.forwarder.isPaused()) {
      site.forwarder.setPaused(false);
    }
    for (int round = 0; store.counts().queued() > 0; round++) {
      assertThat(round)
          .as("%s %s", store.queue().progress(DESTINATION), site.forwarder.holds())
          .isLessThan(60);
      for (int table = 0; table < TABLES && !isTextKnown; table++) {
        // A rejected row is held until another is accepted.
        append(table, ROUTES.get(round % ROUTES.size()), ".");
      }
      run(Duration.ofSeconds(10));
    }

    assertSettled();
    if (isTextKnown && !isLiveFirst) {
      assertThat(byTableAndRoute(cloud.stored)).isEqualTo(byTableAndRoute(good));
    }
    // A stream may still be opening.
    run(Duration.ofSeconds(1));
    clock.advance(Duration.ofHours(1));
    assertThat(cloud.openStreams).isEmpty();
    assertThat(site.forwarder.holds()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void tablesInLineOpenNoStreamAfterAPauseOrAStop(boolean isStop) {
    start(new Random(1), Problem.BAD_ROW);
    IntStream.range(0, 20).forEach(table -> append(table, "y", "."));
    clock.runDue();
    int opens = cloud.opens;
    if (isStop) {
      site.forwarder.stop();
    } else {
      site.forwarder.setPaused(true);
    }
    run(Duration.ofSeconds(5));
    assertThat(cloud.opens).isEqualTo(opens);

    if (!isStop) {
      site.forwarder.setPaused(false);
      run(Duration.ofSeconds(20));
      assertSettled();
    }
  }

  @Test
  void recordsBehindAProbeWaitForNoSecondFlushPeriod() {
    start(new Random(1), Problem.SUSPECT_ROW, "link: metered");
    append(0, "y", "B....B....B....");
    clock.advance(Duration.ofMinutes(5));
    run(Duration.ofSeconds(30));

    assertSettled();
  }

  @Test
  void aBacklogWithHighRecordsInItWaitsForNoFlushPeriod() {
    for (String route : List.of("y", "x", "y", "x", "y")) {
      append(0, route, "...");
    }
    start(new Random(2), Problem.BAD_ROW, "link: metered");
    run(Duration.ofSeconds(30));

    assertSettled();
  }

  private void act(Random random) {
    int roll = random.nextInt(100);
    if (roll < 30) {
      String kinds = random.nextInt(4) == 0 ? ".....Bb.c" : ".".repeat(30) + "Bc";
      append(
          random.nextInt(TABLES),
          ROUTES.get(random.nextInt(ROUTES.size())),
          random
              .ints(1 + random.nextInt(12), 0, kinds.length())
              .mapToObj(at -> kinds.substring(at, at + 1))
              .collect(Collectors.joining()));
    } else if (roll < 38) {
      cloud.breakAStream();
    } else if (roll < 40) {
      cloud.opensToRefuse = random.nextInt(4);
    } else if (roll < 42) {
      Map<String, Priority> byRoute = new HashMap<>();
      ROUTES.forEach(route -> byRoute.put(route, Priority.values()[random.nextInt(3)]));
      store.prioritize(new Priorities(byRoute, null));
      site.forwarder.retryNow();
    } else if (roll < 46) {
      site.forwarder.setPaused(random.nextInt(4) == 0);
    } else if (roll < 49) {
      site.account.setBudget(random.nextInt(3) == 0 ? Sizes.MB : 0);
    } else if (roll < 50) {
      restart();
    } else if (roll < 51) {
      run(Duration.ofMinutes(1));
    }
  }

  /** A dot is a good row, B a bad one, b a bad one that looks good, and c another destination's. */
  private void append(int table, String route, String kinds) {
    List<Change> changes = new ArrayList<>();
    for (int at = 0; at < kinds.length(); at++) {
      char kind = kinds.charAt(at);
      String row =
          "{\"of\":\"%d%s\",\"n\":%d%s}"
              .formatted(table, route, ++records, kind == 'B' ? ",\"odd\":1" : "");
      if (kind != 'c') {
        (kind == '.' ? good : bad).add(row);
      }
      changes.add(
          new Change.Enqueue(
              SimulatedSite.table(table),
              RecordGroup.of(
                  new RecordId(new UUID(1, 1), records),
                  store.routed(route, kind == 'c' ? COPY : DESTINATION),
                  row.getBytes(UTF_8))));
    }
    store.queue().write(changes).join();
  }

  private void start(Random random, Problem rejection, String... keys) {
    settings = TestConfig.overUplink("ack_timeout: 6s", String.join(", ", keys));
    cloud = new ErraticCloud(clock, random, rejection, bad::contains);
    site.view =
        queue ->
            Intercepted.queue(
                new LateCommits(queue, clock).view(),
                "progress",
                (arguments, real) -> real instanceof List<?> all ? withoutIdleTables(all) : real);
    forward();
  }

  private void forward() {
    site.start(cloud, settings);
    cloud.meter = site.account;
    clock.runDue();
  }

  /** The real queue forgets idle tables only when it has very many. */
  private static List<TableProgress> withoutIdleTables(List<?> tables) {
    return tables.stream()
        .map(TableProgress.class::cast)
        .filter(progress -> progress.cursor() <= progress.lastSequence())
        .toList();
  }

  private void restart() {
    Future<?> stopped = site.forwarder.stop();
    while (!stopped.isComplete()) {
      run(TICK);
    }
    clock.reboot();
    cloud.close();
    forward();
  }

  private void run(Duration time) {
    for (long ticks = time.dividedBy(TICK); ticks > 0; ticks--) {
      clock.advance(TICK);
      assertThat(cloud.openStreams).hasSizeLessThanOrEqualTo(settings.maxStreams());
    }
  }

  private void assertSettled() {
    assertThat(cloud.confirmed).doesNotHaveDuplicates();
    assertThat(cloud.confirmed.stream().sorted()).isEqualTo(good.stream().sorted().toList());
    assertThat(site.deadLetters()).containsExactlyInAnyOrderElementsOf(bad);
    assertThat(store.counts())
        .isEqualTo(new RecordCounts(good.size() + bad.size(), good.size(), 0, bad.size(), 0));
  }

  private static Map<String, List<String>> byTableAndRoute(Collection<String> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row.substring(0, row.indexOf(','))));
  }
}
