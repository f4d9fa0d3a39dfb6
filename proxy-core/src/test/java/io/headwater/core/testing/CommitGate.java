package io.headwater.core.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;

/** Lets a test hold or fail a queue's commits. Thread-safe. */
public interface CommitGate {
  /** The next commit waits before its sync, until {@link #release} or {@link #fail}. */
  void hold();

  /** Lets the held commit and all later ones through. After failures the queue recovers itself. */
  void release();

  /** Fails the held commit and all later ones, until {@link #release}. */
  void fail();

  /** Like {@link #fail}, but the commit is stored all the same. */
  void failAfterWriting();

  /** Whether a commit is being held. */
  boolean isHolding();

  /** The commits that went through. */
  int syncs();

  /** Waits until a commit is being held. */
  default void awaitHeld() {
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(60))
        .until(this::isHolding);
  }
}
