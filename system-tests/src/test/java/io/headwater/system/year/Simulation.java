package io.headwater.system.year;

import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;
import org.jspecify.annotations.Nullable;

/** Moves a site through time with its routine traffic, and checks what must hold on any day. */
final class Simulation {
  private static final Duration PERIOD = Duration.ofMinutes(30);

  /** Long enough for a batch to be flushed, and then for the store to call its log quiet. */
  private static final Duration FLUSH = Duration.ofSeconds(2);

  private static final Duration QUIET = Duration.ofSeconds(6);

  /** In real time: RocksDB's own threads, and the reopening of a store, do not go by our clock. */
  private static final Duration TIMEOUT = Duration.ofSeconds(25);

  /** The site's own tables: those polled, the meter's, logger's, pump's and the dead letters'. */
  private static final int TABLES = SimulatedDevices.POLLED_TABLES + 4;

  /** What a store with nothing queued may take. */
  private static final long EMPTY_BYTES = 4L * Sizes.MB;

  final SimulatedGateway gateway;
  final Audit audit;
  final SimulatedDevices senders;
  final ContinuousDiskFiller filler;
  final Random random;
  long mostFiles;
  long mostBytes;
  double leastCountedShare = Double.MAX_VALUE;
  int restarts;

  private long bytesWhenMainDrained;
  private long checkedDay;

  Simulation(SimulatedGateway gateway, ContinuousDiskFiller filler, long seed) {
    this.gateway = gateway;
    this.filler = filler;
    this.random = new Random(seed);
    this.audit = new Audit(gateway);
    this.senders = new SimulatedDevices(gateway, audit, new Random(seed), this::explainsARefusal);
  }

  /** Routine traffic, for at least one period. */
  void run(Duration length) throws IOException {
    Duration end = gateway.clock.elapsed().plus(length);
    do {
      senders.routine();
      rest();
      gateway.pass(PERIOD.minus(FLUSH).minus(QUIET));
      if (gateway.clock.elapsed().toDays() > checkedDay) {
        checkedDay = gateway.clock.elapsed().toDays();
        checkFiles();
      }
    } while (gateway.clock.elapsed().compareTo(end) < 0);
  }

  /** Eight seconds in which no sender is heard. */
  void rest() throws IOException {
    filler.topUp();
    gateway.pass(FLUSH);
    gateway.pass(QUIET);
  }

  void restart() throws IOException {
    gateway.close();
    filler.topUp();
    restarts++;
    try {
      gateway.start();
    } catch (IOException | RuntimeException e) {
      throw new AssertionError("the gateway does not start: " + e.getMessage(), e);
    }
  }

  /** Waits until every destination that is up has all its records. */
  void drain() {
    eventually(
        () ->
            gateway.counts(gateway.main).queued() == 0
                    && (!gateway.second.isUp() || gateway.counts(gateway.second).queued() == 0)
                ? null
                : "the gateway does not drain by itself (" + gateway.describe() + ")");
    bytesWhenMainDrained = senders.acknowledgedBytes();
  }

  /** Call it once the disk has room again. */
  void awaitWritable() {
    eventually(
        () ->
            gateway.queue().fault() == null && gateway.queue().roomBytes() > 0
                ? null
                : "the gateway does not take records again (" + gateway.describe() + ")");
  }

  /** Call it when all that is queued is a few records. */
  void checkSpaceIsFreed() {
    eventually(
        () -> {
          long bytes = Footprint.of(gateway.queueDir()).bytes();
          long letterBytes = gateway.queue().deadLetterBytes();
          return bytes <= EMPTY_BYTES + letterBytes * 3 / 2
              ? null
              : "space is held for what nobody waits for: %s on disk, for %d queued records and %s of dead letters"
                  .formatted(
                      Sizes.format(bytes),
                      gateway.counts(gateway.main).queued()
                          + gateway.counts(gateway.second).queued(),
                      Sizes.format(letterBytes));
        });
  }

  void checkFiles() {
    eventually(this::faultOfFiles);
  }

  private @Nullable String faultOfFiles() throws IOException {
    Footprint.OnDisk disk = Footprint.of(gateway.queueDir());
    long busyTables =
        gateway.queue().progress(gateway.main.name).stream()
            .filter(progress -> progress.counts().queued() > 0)
            .count();
    long allowed = 30 + 10 * Math.max(TABLES, busyTables) + 2 * disk.bytes() / Sizes.MB;
    if (disk.files() > allowed) {
      return "files do not follow the data's size: %d files for %s, where %d are allowed"
          .formatted(disk.files(), Sizes.format(disk.bytes()), allowed);
    }
    double countedShare = (double) gateway.queue().usedBytes() / disk.bytes();
    if (countedShare < 0.9) {
      return "used_bytes is %d, under 90%% of the %d that the files take"
          .formatted(gateway.queue().usedBytes(), disk.bytes());
    }
    mostFiles = Math.max(mostFiles, disk.files());
    mostBytes = Math.max(mostBytes, disk.bytes());
    leastCountedShare = Math.min(leastCountedShare, countedShare);
    return null;
  }

  private boolean explainsARefusal() {
    long waitingBytes = senders.acknowledgedBytes() - bytesWhenMainDrained;
    return filler.isActive()
        || (!gateway.main.isUp() && waitingBytes > SimulatedGateway.QUOTA_BYTES / 2);
  }

  /** Lets the gateway work until the check gives no fault, or fails with the one that it gives. */
  private void eventually(Callable<@Nullable String> check) {
    String[] fault = new String[1];
    try {
      Awaitility.await()
          .pollInSameThread()
          .dontCatchUncaughtExceptions()
          .pollDelay(Duration.ZERO)
          .pollInterval(Duration.ofMillis(10))
          .atMost(TIMEOUT)
          .until(
              () -> {
                fault[0] = check.call();
                if (fault[0] != null) {
                  rest();
                }
                return fault[0] == null;
              });
    } catch (ConditionTimeoutException e) {
      if (fault[0] != null) {
        throw new AssertionError(fault[0], e);
      }
    }
  }
}
