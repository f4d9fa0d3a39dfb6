package io.headwater.storage.trim;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class TrimmerThreadTest {
  @Test
  void anUncheckedFailureBecomesTheQueuesFault() throws InterruptedException {
    List<Throwable> faults = new CopyOnWriteArrayList<>();
    RuntimeException failure = new IllegalStateException("cannot be listed");
    TrimmerThread thread =
        new TrimmerThread(
            () -> {
              throw failure;
            },
            faults::add);

    thread.start();
    try {
      await().atMost(Duration.ofSeconds(20)).until(() -> faults.contains(failure));
    } finally {
      thread.stop();
    }
  }
}
