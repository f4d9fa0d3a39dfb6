package io.headwater.core.model;

import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * Hands an error that an executor, a future or an event loop has caught to the handler for a thread
 * that dies. In a running gateway that ends the process.
 */
public final class FatalErrors {
  private FatalErrors() {}

  /** Reports an {@link Error}, but no stack overflow, which input can cause and which passes. */
  public static void check(@Nullable Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof Error && !(cause instanceof StackOverflowError)) {
      report(cause);
    }
  }

  /** Reports a failure that has ended work which nothing will start again. */
  public static void report(Throwable failure) {
    Thread thread = Thread.currentThread();
    thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
  }
}
