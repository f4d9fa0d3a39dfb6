package io.headwater.mqtt.session;

import io.netty.channel.EventLoop;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands work to the broker's event loop, from any thread. A stopped broker drops the work. */
public final class LoopTasks {
  private LoopTasks() {}

  public static void later(EventLoop loop, Runnable task) {
    try {
      loop.execute(task);
    } catch (RejectedExecutionException e) {
      if (!loop.isShuttingDown()) {
        throw e;
      }
    }
  }

  /** Calls back on the loop with the future's failure, or with null. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the failure.
  public static void whenDone(
      CompletableFuture<?> future, EventLoop loop, Consumer<@Nullable Throwable> callback) {
    future.whenComplete((result, failure) -> later(loop, () -> callback.accept(failure)));
  }
}
