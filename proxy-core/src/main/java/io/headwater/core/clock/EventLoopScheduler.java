package io.headwater.core.clock;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A {@link Scheduler} in real time, on a Vert.x event loop. */
public final class EventLoopScheduler implements Scheduler {
  private final Context context;
  private final Vertx vertx;
  private final WorkerExecutor worker;
  private final Random random = new Random();

  /** Must be called in a verticle, whose undeployment stops the timers and the worker. */
  public EventLoopScheduler(Context context, String workerName) {
    this.context = context;
    this.vertx = context.owner();
    this.worker = vertx.createSharedWorkerExecutor(workerName, 1);
  }

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  @Override
  public Random random() {
    return random;
  }

  @Override
  public void execute(Runnable task) {
    context.runOnContext(later -> task.run());
  }

  @Override
  public Timer after(long delayNanos, Runnable task) {
    long id = vertx.setTimer(TimeUnit.NANOSECONDS.toMillis(delayNanos) + 1, due -> task.run());
    return () -> vertx.cancelTimer(id);
  }

  @Override
  public <T> Future<T> blocking(Callable<T> work) {
    return worker.executeBlocking(work);
  }
}
