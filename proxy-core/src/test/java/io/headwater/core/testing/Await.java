package io.headwater.core.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;

/** Waits for a condition, for long enough that a busy machine is no reason to fail. */
public final class Await {
  private Await() {}

  public static void until(String what, Callable<Boolean> condition) {
    until(what, Duration.ofMillis(25), condition);
  }

  public static void until(String what, Duration interval, Callable<Boolean> condition) {
    await()
        .alias(what)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(interval)
        .atMost(Duration.ofSeconds(100))
        .until(condition);
  }
}
