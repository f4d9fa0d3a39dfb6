package io.headwater.core.clock;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.Receipt;
import io.headwater.core.model.Receipt.ClockState;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The clocks of Linux. It learns whether the wall clock has been set from the file that
 * systemd-timesyncd leaves, or else from the kernel, through {@code timedatectl}. Once set, the
 * clock counts as set for the whole boot.
 */
final class SystemClock implements MachineClock {
  private static final List<String> ASK_KERNEL =
      List.of("timedatectl", "show", "--property=NTPSynchronized", "--value");
  private static final long ASK_PERIOD_MICROS = TimeUnit.MINUTES.toMicros(1);
  private static final long ASK_TIMEOUT_SECONDS = 3;
  private static final long SLEEP_TOLERANCE_MICROS = TimeUnit.SECONDS.toMicros(1);
  private static @Nullable SystemClock shared;

  private final Path root;
  private final List<String> askKernel;
  private final LongSupplier wallMicros;
  private final LongSupplier awakeMicros;
  private final UUID bootId;
  private volatile ClockState reportedState = ClockState.UNKNOWN;
  private volatile long sleptMicros;
  private volatile long polledOffsetMicros;
  private long askedMicros;

  /** The latest query of the kernel. Only the constructor waits for its query. */
  private CompletableFuture<?> asking = CompletableFuture.completedFuture(null);

  SystemClock(
      Path root, List<String> askKernel, LongSupplier wallMicros, LongSupplier awakeMicros) {
    this.root = root;
    this.askKernel = askKernel;
    this.wallMicros = wallMicros;
    this.awakeMicros = awakeMicros;
    String boot = read("proc/sys/kernel/random/boot_id");
    this.bootId = boot.isEmpty() ? UUID.randomUUID() : UUID.fromString(boot);
    if (boot.isEmpty()) {
      // Off Linux, a sleep cannot be told from a step of the clock, so trust the wall clock.
      updateState(ClockState.SYNCED);
    }
    this.askedMicros = awakeMicros.getAsLong() - ASK_PERIOD_MICROS;
    poll();
    asking.join();
  }

  static synchronized SystemClock shared() {
    if (shared == null) {
      LongSupplier wallMicros = () -> ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
      shared =
          new SystemClock(Path.of("/"), ASK_KERNEL, wallMicros, () -> System.nanoTime() / 1000);
    }
    return shared;
  }

  @Override
  public Receipt now() {
    // Read the state first, so that a time from before the clock was set is not marked synced.
    ClockState state = reportedState;
    long wall = wallMicros.getAsLong();
    long monotonic = awakeMicros.getAsLong() + sleptMicros;
    if (wall < ClockHistory.EARLIEST_MICROS) {
      state = ClockState.UNSYNCED;
    } else if (state == ClockState.UNKNOWN
        && ClockHistory.differ(wall - monotonic, polledOffsetMicros)) {
      // The clock was just set, or a sleep is not yet counted. Either way, trust the wall time.
      state = ClockState.SYNCED;
    }
    return new Receipt(wall, bootId, monotonic, state);
  }

  @Override
  public synchronized void poll() {
    long awake = awakeMicros.getAsLong();
    // The uptime goes on while the machine sleeps, and Java's monotonic clock does not.
    String uptime = read("proc/uptime").split(" ", 2)[0];
    long slept =
        uptime.isEmpty() ? 0 : (long) (Double.parseDouble(uptime) * 1e6) - awakeMicros.getAsLong();
    if (slept > sleptMicros + SLEEP_TOLERANCE_MICROS) {
      sleptMicros = slept;
    }
    polledOffsetMicros = wallMicros.getAsLong() - awakeMicros.getAsLong() - sleptMicros;
    if (reportedState != ClockState.SYNCED) {
      Path timesyncd = root.resolve("run/systemd/timesync");
      if (Files.isDirectory(timesyncd)) {
        boolean isSynced = Files.exists(timesyncd.resolve("synchronized"));
        updateState(isSynced ? ClockState.SYNCED : ClockState.UNSYNCED);
      } else if (awake - askedMicros >= ASK_PERIOD_MICROS
          && Files.isDirectory(root.resolve("run/systemd/system"))) {
        askedMicros = awake;
        asking = ask().thenAccept(this::updateState);
      }
    }
  }

  private synchronized void updateState(ClockState answer) {
    if (reportedState != ClockState.SYNCED && answer != ClockState.UNKNOWN) {
      reportedState = answer;
    }
  }

  private CompletableFuture<ClockState> ask() {
    try {
      Process process =
          new ProcessBuilder(askKernel).redirectError(ProcessBuilder.Redirect.DISCARD).start();
      return process
          .onExit()
          .thenApply(SystemClock::answerOf)
          .completeOnTimeout(ClockState.UNKNOWN, ASK_TIMEOUT_SECONDS, TimeUnit.SECONDS)
          .whenComplete((answer, failure) -> process.destroyForcibly());
    } catch (IOException notInstalled) {
      return CompletableFuture.completedFuture(ClockState.UNKNOWN);
    }
  }

  private static ClockState answerOf(Process process) {
    try (InputStream out = process.getInputStream()) {
      return switch (new String(out.readNBytes(16), UTF_8).strip()) {
        case "yes" -> ClockState.SYNCED;
        case "no" -> ClockState.UNSYNCED;
        default -> ClockState.UNKNOWN;
      };
    } catch (IOException e) {
      return ClockState.UNKNOWN;
    }
  }

  private String read(String file) {
    try {
      return Files.readString(root.resolve(file)).strip();
    } catch (IOException notLinux) {
      return "";
    }
  }
}
