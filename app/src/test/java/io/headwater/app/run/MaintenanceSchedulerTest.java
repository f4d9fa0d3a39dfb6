package io.headwater.app.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.app.log.RecentLogs;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class MaintenanceSchedulerTest {
  @Test
  void eachFailingTaskIsLoggedOnceAndTriedAgain() {
    try (MaintenanceScheduler maintenance = new MaintenanceScheduler()) {
      for (String fault : List.of("the first task's fault", "the second task's fault")) {
        AtomicInteger rounds = new AtomicInteger();
        maintenance.every(
            Duration.ofMillis(10),
            () -> {
              rounds.incrementAndGet();
              throw new IllegalStateException(fault);
            });
        await().until(() -> rounds.get() > 2);
        assertThat(RecentLogs.lines())
            .filteredOn(line -> line.message().contains(fault))
            .hasSize(1);
      }
    }
  }

  @Test
  void anErrorInATaskReachesTheHandlerForAThreadThatDies() {
    Error error = new NoClassDefFoundError("a class that failed to load");
    List<Throwable> reported = new CopyOnWriteArrayList<>();
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler((thread, cause) -> reported.add(cause));
    try (MaintenanceScheduler maintenance = new MaintenanceScheduler()) {
      maintenance.every(
          Duration.ofDays(1),
          () -> {
            throw error;
          });
      await().dontCatchUncaughtExceptions().until(() -> reported.contains(error));
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(before);
    }
  }
}
