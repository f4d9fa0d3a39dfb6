package io.headwater.zerobus;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Small helpers for work that runs elsewhere. */
final class Threads {
  private Threads() {}

  /** A thread that is not started yet. One that is stuck in native code must not stop an exit. */
  static Thread daemon(String name, Runnable task) {
    Thread thread = new Thread(task, name);
    thread.setDaemon(true);
    return thread;
  }

  /** Passes on the result, or else the failure without its wrapper. */
  static <T> void whenDone(
      CompletableFuture<T> future, Consumer<T> onResult, Consumer<Throwable> onFailure) {
    future
        .thenAccept(onResult)
        .exceptionally(
            failure -> {
              onFailure.accept(Objects.requireNonNullElse(failure.getCause(), failure));
              return null;
            });
  }
}
