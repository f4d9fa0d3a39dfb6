package io.headwater.storage.quota;

import static io.headwater.storage.SteppedQueue.MAIN;
import static io.headwater.storage.SteppedQueue.table;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Priority;
import io.headwater.core.queue.Priorities;
import io.headwater.core.text.Sizes;
import io.headwater.storage.SteppedQueue;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PriorityReserveTest {
  private static final Priorities THREE =
      new Priorities(Map.of("alarms", Priority.HIGH, "debug", Priority.LOW), null);

  @TempDir Path directory;

  @ParameterizedTest(name = "{0} MB")
  @ValueSource(ints = {1, 4})
  void lowIsRefusedFirstAndHighLastEvenFromTheLargestHolder(int megabytes) throws IOException {
    long quota = (long) megabytes * Sizes.MB;
    int bytes = 4000 * megabytes;
    try (SteppedQueue store = new SteppedQueue(directory, quota)) {
      store.queue().prioritize(THREE, null);
      fill(store, 0, "debug", bytes);
      assertThat(fill(store, 0, "", bytes)).isPositive();
      assertThat(store.offer(table(1), store.envelope("debug", MAIN), bytes)).contains("is full");
      // Those that hold nothing yet get the last room of their priority.
      for (int number = 1; number < 3; number++) {
        fill(store, number, "", bytes);
      }
      assertThat(store.offer(table(3), store.envelope("", MAIN), bytes))
          .contains("kept for higher priorities");

      long reserve = store.queue().roomBytes();
      assertThat(fill(store, 0, "alarms", bytes / 4)).isPositive();
      assertThat(store.queue().roomBytes())
          .as("what the holder leaves")
          .isLessThan(reserve * 6 / 10);
      assertThat(fill(store, 4, "alarms", bytes / 4)).as("another alarm table").isPositive();
      assertThat(store.queue().usedBytes()).isLessThan(quota);
    }
  }

  @Test
  void noRoomIsKeptWithoutAHighRoute() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, 4 * Sizes.MB)) {
      store.queue().prioritize(THREE, null);
      fill(store, 0, "", 16_000);
      store.queue().prioritize(new Priorities(Map.of("debug", Priority.LOW), null), null);
      assertThat(fill(store, 0, "", 16_000)).isGreaterThan(3);
      store.queue().prioritize(Priorities.NONE, null);
      assertThat(fill(store, 0, "", 16_000)).isZero();
    }
  }

  @Test
  void whatCanFitOnlyInTheReserveIsTooLarge() throws IOException {
    try (SteppedQueue store = new SteppedQueue(directory, 16 * Sizes.MB)) {
      store.queue().prioritize(THREE, null);
      assertThat(store.offer(table(0), store.envelope("debug", MAIN), 7 * Sizes.MB))
          .contains("can never fit");
    }
  }

  @Test
  void anAlarmDoesNotWaitForTheCommitDelay() throws Exception {
    QueueSettings slow =
        new QueueSettings(Sizes.GB, QueueSettings.Compression.ZSTD, 20, Duration.ofDays(1), false);
    try (SteppedQueue store = new SteppedQueue(directory, slow, false)) {
      store.queue().prioritize(THREE, null);
      assertThat(
              store
                  .queue()
                  .writeForSender(
                      List.of(SteppedQueue.record(table(0), store.envelope("alarms"), 1, 10)))
                  .get(30, TimeUnit.SECONDS))
          .isEqualTo(1);
    }
  }

  /** Offers records until one is refused, and returns how many were taken. */
  private static int fill(SteppedQueue store, int table, String route, int bytes) {
    int taken = 0;
    while (store.offer(table(table), store.envelope(route, MAIN), bytes) == null) {
      assertThat(++taken).isLessThan(1000);
    }
    return taken;
  }
}
