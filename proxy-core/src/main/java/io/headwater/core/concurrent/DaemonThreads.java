package io.headwater.core.concurrent;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Makes pools of daemon threads, so that a thread stuck in native code does not stop an exit. */
public final class DaemonThreads {
  private static final int IDLE_SECONDS = 10;

  private DaemonThreads() {}

  /** A pool whose threads exist only while there is work. It rejects a task if too many wait. */
  public static ExecutorService pool(String name, int threads, int maxWaiting) {
    BlockingQueue<Runnable> waiting = new LinkedBlockingQueue<>(maxWaiting);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(threads, threads, IDLE_SECONDS, TimeUnit.SECONDS, waiting);
    pool.setThreadFactory(new DefaultThreadFactory(name, true));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
