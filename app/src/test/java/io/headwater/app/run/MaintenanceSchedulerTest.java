package io.headwater.app.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.app.log.RecentLogs;
import java.time.Duration;
import java.util.List;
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
}
