package io.headwater.zerobus.flight;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class EventLoopWatchdogTest {
  private final List<Throwable> fatal = new ArrayList<>();
  private final Queue<Runnable> loop = new ArrayDeque<>();
  private long nowNanos;
  private final EventLoopWatchdog watch = new EventLoopWatchdog(loop::add, () -> nowNanos);

  @BeforeEach
  void listen() {
    Thread.currentThread().setUncaughtExceptionHandler((thread, cause) -> fatal.add(cause));
  }

  @AfterEach
  void stopListening() {
    Thread.currentThread().setUncaughtExceptionHandler(null);
  }

  @Test
  void onlyALoopThatRunsNoTaskForMinutesIsFatal() {
    watch.check();
    loop.remove().run();
    checkAfter(Duration.ofHours(1));
    checkAfter(Duration.ofSeconds(119));
    assertThat(fatal).isEmpty();
    checkAfter(Duration.ofSeconds(1));
    assertThat(fatal).hasSize(1);
  }

  @Test
  void aStackOverflowIsFatalAndAnExceptionIsNot() {
    StackOverflowError overflow = new StackOverflowError();
    EventLoopWatchdog.caught(new IllegalStateException());
    EventLoopWatchdog.caught(overflow);
    assertThat(fatal).containsExactly(overflow);
  }

  private void checkAfter(Duration time) {
    nowNanos += time.toNanos();
    watch.check();
  }
}
