package io.headwater.core.clock;

import io.vertx.core.AsyncResult;
import io.vertx.core.Future;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One thread with its monotonic clock and timers, and one worker for what blocks. */
public interface Scheduler {
  @FunctionalInterface
  interface Timer {
    /** Cancels the task, unless it has run. Any thread may call this. */
    void cancel();
  }

  /** The monotonic time. Compare two readings only by their difference. */
  long nanos();

  /** The source of jitter, which a test can seed. */
  Random random();

  /** Runs the task on the scheduler's thread, never inside this call. Thread-safe. */
  void execute(Runnable task);

  /** Runs the task once, after at least this delay. Call it on the scheduler's thread. */
  Timer after(long delayNanos, Runnable task);

  /** Runs the work on the worker, in call order. The result comes on the scheduler's thread. */
  <T> Future<T> blocking(Callable<T> work);

  /** Handles a future's outcome on the scheduler's thread, never inside this call. */
  default <T> void whenDone(CompletableFuture<T> outcome, Consumer<AsyncResult<T>> handler) {
    Future.fromCompletionStage(outcome).onComplete(result -> execute(() -> handler.accept(result)));
  }
}
