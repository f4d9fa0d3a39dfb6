package io.headwater.system.year;

import io.headwater.core.queue.RecordCounts;
import io.headwater.core.testing.LoopDisk;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * A site with nobody there, through months of simulated time. Each round plays every kind of {@link
 * Episodes episode} once. The seed picks their order and sizes, while the store's threads vary.
 */
class YearTest {
  private static final int DAYS = Integer.getInteger("days", 12);
  private static final long SEED = Long.getLong("seed", 1);
  private static final @Nullable String ONLY = System.getProperty("episode");
  private static final int ROUNDS = Math.max(3, DAYS / 45);

  /** A restart would hide a leak, so the later rounds have none. */
  private static final int ROUNDS_WITH_RESTARTS = ROUNDS / 2;

  private static final Duration LONG_OUTAGE = Duration.ofDays(Math.min(60, DAYS / 6));
  private static final Duration ROUND = Duration.ofDays(DAYS).minus(LONG_OUTAGE).dividedBy(ROUNDS);
  private static final long DISK_BYTES = 64L * Sizes.MB;
  private static final int DISK_INODES = 1024;

  @TempDir Path directory;
  private final Growth growth = new Growth();
  private Simulation simulation;
  private SimulatedGateway gateway;
  private int episodesPlayed;

  @FunctionalInterface
  private interface Episode {
    void play() throws IOException;
  }

  @Test
  @Timeout(value = 30, unit = TimeUnit.MINUTES)
  void losesNothingRecoversByItselfAndDoesNotGrow() throws Exception {
    long beganNanos = System.nanoTime();
    Path mountPoint = directory.resolve("disk");
    try (LoopDisk disk = new LoopDisk(directory, mountPoint, DISK_BYTES, Sizes.KB, DISK_INODES);
        SimulatedGateway opened = new SimulatedGateway(directory, disk.path())) {
      gateway = opened;
      simulation = new Simulation(gateway, new ContinuousDiskFiller(disk.path()), SEED);
      gateway.start();
      playRounds(disk.path());
      growth.check(ROUNDS_WITH_RESTARTS + 1);
      print(Duration.ofNanos(System.nanoTime() - beganNanos));
    }
  }

  private void playRounds(Path disk) throws IOException {
    Episodes episodes = new Episodes(simulation, ROUND.dividedBy(10), Math.min(400, 5 * DAYS));
    int roundOfLongOutage = simulation.random.nextInt(ROUNDS);
    Duration end = Duration.ZERO;
    for (int round = 0; round < ROUNDS; round++) {
      for (Episodes.Kind kind : kindsFor(round)) {
        play(kind.name(), () -> episodes.play(kind));
      }
      if (round == roundOfLongOutage && (ONLY == null || ONLY.equals("OUTAGE"))) {
        play("the long outage", () -> episodes.outage(LONG_OUTAGE));
        end = end.plus(LONG_OUTAGE);
      }
      end = end.plus(ROUND);
      Duration left = end.minus(gateway.clock.elapsed());
      play("a calm", () -> simulation.run(left));
      growth.sample(gateway, disk);
    }
  }

  private List<Episodes.Kind> kindsFor(int round) {

    List<Episodes.Kind> kinds =
        new ArrayList<>(
            Stream.of(Episodes.Kind.values())
                .filter(kind -> ONLY == null || kind == Episodes.Kind.valueOf(ONLY))
                .filter(kind -> round < ROUNDS_WITH_RESTARTS || !kind.restarts())
                .toList());
    Collections.shuffle(kinds, simulation.random);
    return kinds;
  }

  /** After it the faults stop, and the gateway must put everything right by itself. */
  private void play(String name, Episode episode) throws IOException {
    System.out.printf("Day %d: %s%n", gateway.clock.elapsed().toDays(), name);
    try {
      episode.play();
      simulation.checkFiles();
      gateway.main.link = MemoryCloud.Link.UP;
      gateway.second.link = MemoryCloud.Link.UP;
      simulation.drain();
      // Time for a schema to be read again, and for dead letters to heal.
      simulation.run(Duration.ofHours(1));
      simulation.drain();
      simulation.audit.check();
      simulation.checkSpaceIsFreed();
      episodesPlayed++;
    } catch (AssertionError e) {
      throw new AssertionError(
          "Seed %d, day %d, in %s: %s"
              .formatted(SEED, gateway.clock.elapsed().toDays(), name, e.getMessage()),
          e);
    }
  }

  private void print(Duration took) {
    RecordCounts main = gateway.counts(gateway.main);
    System.out.printf(
        """

        | Seed %d | |
        |---|---|
        | Days of site time, in seconds of real time | %d in %d |
        | Episodes and calms; restarts | %d; %d |
        | Records acknowledged; messages refused | %,d; %,d |
        | Delivered to the first destination; again | %,d; %,d |
        | Dead letters at the end | %,d |
        | Dropped for the dead second destination | %,d |
        | Most files; most space | %d; %s |
        | Least used_bytes, as a share of the files' blocks | %.0f%% |

        %s
        """,
        SEED,
        gateway.clock.elapsed().toDays(),
        took.toSeconds(),
        episodesPlayed,
        simulation.restarts,
        simulation.audit.acknowledgedRecords(),
        simulation.senders.refusedMessages(),
        gateway.main.delivered.cardinality(),
        gateway.main.duplicates,
        main.deadLetters(),
        gateway.counts(gateway.second).discarded(),
        simulation.mostFiles,
        Sizes.format(simulation.mostBytes),
        100 * simulation.leastCountedShare,
        growth.table());
  }
}
