package io.headwater.core.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.model.Receipt;
import io.headwater.core.model.Receipt.ClockState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SystemClockTest {
  private static final long SECOND = 1_000_000;
  private static final List<String> NO_PROGRAM = List.of("/nonexistent/timedatectl");

  private final AtomicLong wall = new AtomicLong(1_772_608_500 * SECOND);
  private final AtomicLong awake = new AtomicLong(10 * SECOND);

  @TempDir Path root;

  @BeforeEach
  void boot() throws IOException {
    write("proc/sys/kernel/random/boot_id", new UUID(1, 2) + "\n");
    write("proc/uptime", "10.00 3.00\n");
  }

  @Test
  void withNobodyToAskOnlyAnImpossibleTimeIsUnsynced() throws IOException {
    Files.createDirectories(root.resolve("run/systemd/system"));
    SystemClock clock = clock(NO_PROGRAM);
    assertThat(clock.now())
        .isEqualTo(new Receipt(wall.get(), new UUID(1, 2), 10 * SECOND, ClockState.UNKNOWN));
    wall.set(10 * SECOND);
    assertThat(clock.now().clock()).isEqualTo(ClockState.UNSYNCED);
  }

  @Test
  void takesTheWordOfTimesyncd() throws IOException {
    Files.createDirectories(root.resolve("run/systemd/timesync"));
    SystemClock clock = clock(NO_PROGRAM);
    assertThat(clock.now().clock()).isEqualTo(ClockState.UNSYNCED);
    write("run/systemd/timesync/synchronized", "");
    clock.poll();
    assertThat(clock.now().clock()).isEqualTo(ClockState.SYNCED);
  }

  @Test
  void asksTheKernelAgainAfterAMinute() throws IOException {
    Files.createDirectories(root.resolve("run/systemd/system"));
    write("answer", "no\n");
    SystemClock clock = clock(List.of("cat", root.resolve("answer").toString()));
    await().atMost(Duration.ofSeconds(60)).until(() -> clock.now().clock() == ClockState.UNSYNCED);
    write("answer", "yes\n");
    awake.addAndGet(60 * SECOND);
    clock.poll();
    await().atMost(Duration.ofSeconds(60)).until(() -> clock.now().clock() == ClockState.SYNCED);
  }

  @Test
  void aSleepIsNoStep() throws IOException {
    SystemClock clock = clock(NO_PROGRAM);
    wall.addAndGet(3600 * SECOND);
    write("proc/uptime", "3610.00 3.00\n");
    assertThat(clock.now().clock()).isEqualTo(ClockState.SYNCED);
    clock.poll();
    assertThat(clock.now().monotonicMicros()).isEqualTo(3610 * SECOND);
  }

  private SystemClock clock(List<String> askKernel) {
    return new SystemClock(root, askKernel, wall::get, awake::get);
  }

  private void write(String file, String text) throws IOException {
    Files.createDirectories(root.resolve(file).getParent());
    Files.writeString(root.resolve(file), text);
  }
}
