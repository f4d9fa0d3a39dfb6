package io.headwater.core.clock;

import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One thread with its monotonic clock and timers, and one worker for what blocks. */
public interface Scheduler {
  /** A task that waits for its time. */
  @FunctionalInterface
  interface Timer {
    /** Does nothing if the task has run. Any thread may call it. */
    void cancel();
  }

  /** The monotonic time. Compare two readings only by their difference. */
  long nanos();

  /** The source of jitter, which a test can seed. */
  Random random();

  /** Runs the task on the thread, and never inside this call. Any thread may call it. */
  void execute(Runnable task);

  /** Runs the task once at least this long has passed. Call it on the thread. */
  Timer after(long delayNanos, Runnable task);

  /** Runs the work on the worker, in the order of the calls. The result comes on the thread. */
  <T> Future<T> blocking(Callable<T> work);

  /** Handles another thread's outcome on this thread, and never inside this call. */
  default <T> void whenDone(CompletableFuture<T> outcome, Consumer<AsyncResult<T>> handler) {
    Future.fromCompletionStage(outcome).onComplete(result -> execute(() -> handler.accept(result)));
  }
}
