package io.headwater.storage.trim;

import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Runs the store's upkeep every second, when it is woken, and while there is more to do. */
public final class TrimmerThread {
  private static final long ROUND_MILLIS = 1000;

  private final Callable<Boolean> round;
  private final Consumer<Throwable> onFailure;
  private final Thread thread = new Thread(this::run, "queue-trimmer");
  private final Semaphore wake = new Semaphore(0);
  private volatile boolean stopping;

  /** {@code round} returns whether the next should follow at once. */
  public TrimmerThread(Callable<Boolean> round, Consumer<Throwable> onFailure) {
    this.round = round;
    this.onFailure = onFailure;
  }

  public void start() {
    thread.start();
  }

  public void wake() {
    if (wake.availablePermits() == 0) {
      wake.release();
    }
  }

  public void stop() throws InterruptedException {
    stopping = true;
    wake.release();
    thread.join();
  }

  private void run() {
    try {
      while (!stopping) {
        if (!tryRound() && wake.tryAcquire(ROUND_MILLIS, TimeUnit.MILLISECONDS)) {
          wake.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean tryRound() {
    try {
      return round.call();
    } catch (Exception | OutOfMemoryError e) {
      onFailure.accept(e);
      return false;
    }
  }
}
