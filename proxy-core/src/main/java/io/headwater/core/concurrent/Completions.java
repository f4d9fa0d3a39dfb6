package io.headwater.core.concurrent;

import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Completes and follows futures without the CompletionException that the JDK wraps failures in. */
public final class Completions {
  private Completions() {}

  /**
   * Runs a task that may throw a checked exception, unless the caller has given up by then and
   * completed the future itself. Throws if the executor rejects the task.
   */
  public static <T> CompletableFuture<T> call(Executor executor, Callable<T> task) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    executor.execute(
        () -> {
          try {
            if (!outcome.isDone()) {
              outcome.complete(task.call());
            }
          } catch (Exception | Error e) {
            outcome.completeExceptionally(e);
          }
        });
    return outcome;
  }

  public static <T> void whenDone(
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
