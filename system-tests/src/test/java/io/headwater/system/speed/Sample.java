package io.headwater.system.speed;

import java.util.concurrent.Callable;
import java.util.function.LongSupplier;

/**
 * One round's figures.
 *
 * @param rigCores the processor time of the load generator and the stand-in, in cores
 * @param serverMicros the server's processor time for each record
 */
record Sample(double perSecond, double rigCores, double serverMicros) {
  /** Below this, no thread of the rig was saturated, and the server had over a core to itself. */
  private static final double RIG_LIMIT_CORES = 0.9;

  /** Times work that returns its number of records. */
  static Sample of(ProcessHandle server, Callable<Long> work) throws Exception {
    return of(() -> familyNanos(server), () -> processorNanos(ProcessHandle.current()), work);
  }

  /** The same, with a clock for the processor time of each side. */
  static Sample of(LongSupplier serverNanos, LongSupplier rigNanos, Callable<Long> work)
      throws Exception {
    long rigBefore = rigNanos.getAsLong();
    long serverBefore = serverNanos.getAsLong();
    long startNanos = System.nanoTime();
    long records = work.call();
    double tookNanos = System.nanoTime() - startNanos;
    return new Sample(
        records * 1e9 / tookNanos,
        (rigNanos.getAsLong() - rigBefore) / tookNanos,
        (serverNanos.getAsLong() - serverBefore) / 1e3 / records);
  }

  /** If so, the server may be faster than this. */
  boolean mayBeLimitedByRig() {
    return rigCores >= RIG_LIMIT_CORES;
  }

  private static long familyNanos(ProcessHandle parent) {
    return processorNanos(parent) + parent.children().mapToLong(Sample::processorNanos).sum();
  }

  static long processorNanos(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toNanos();
  }
}
