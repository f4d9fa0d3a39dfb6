package io.headwater.core.testing;

import io.headwater.core.queue.RecordQueue;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;

/** The real queue, with a test's say in what one of its methods returns. */
public final class Intercepted {
  /** Gets a call's arguments and the queue's own result, and gives the caller's. */
  @FunctionalInterface
  public interface Result {
    Object of(Object[] arguments, Object real) throws Exception;
  }

  private Intercepted() {}

  public static RecordQueue queue(RecordQueue queue, String methodName, Result result) {
    return (RecordQueue)
        Proxy.newProxyInstance(
            RecordQueue.class.getClassLoader(),
            new Class<?>[] {RecordQueue.class},
            (proxy, method, arguments) -> {
              try {
                Object real = method.invoke(queue, arguments);
                return method.getName().equals(methodName) ? result.of(arguments, real) : real;
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  /** A queue whose writes take none of the clock's time. Nobody may block on one. */
  public static RecordQueue inStepWith(SimulatedClock clock, RecordQueue queue) {
    return queue(queue, "write", (arguments, real) -> clock.awaiting((CompletableFuture<?>) real));
  }
}
