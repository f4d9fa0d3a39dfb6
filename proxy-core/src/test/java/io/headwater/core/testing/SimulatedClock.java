package io.headwater.core.testing;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.clock.Scheduler;
import io.headwater.core.model.Receipt;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Random;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Time that moves only when the test says so. The test's thread is the event loop and the worker.
 *
 * <p>Time moves in jumps, as for a process that was suspended: a timer that falls due in a jump
 * runs once, at its end.
 */
public final class SimulatedClock implements MachineClock, Scheduler {
  private record Due(long nanos, long order, Runnable task) {}

  private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> awaited = new ConcurrentLinkedQueue<>();
  private final NavigableSet<Due> timers =
      new TreeSet<>(Comparator.comparingLong(Due::nanos).thenComparingLong(Due::order));
  private final Random random = new Random(1);
  private long timersSet;
  private volatile long nanos;
  private volatile long bootNanos;
  private volatile UUID bootId = UUID.randomUUID();
  private volatile Instant start;
  private volatile Duration error = Duration.ZERO;
  private volatile Receipt.ClockState state = Receipt.ClockState.SYNCED;

  public SimulatedClock() {
    this(Instant.parse("2027-01-01T00:00:00Z"));
  }

  public SimulatedClock(Instant start) {
    this.start = start;
  }

  @Override
  public Receipt now() {
    Instant shown = trueTime().plus(error);
    long wallMicros = shown.getEpochSecond() * 1_000_000 + shown.getNano() / 1000;
    return new Receipt(wallMicros, bootId, (nanos - bootNanos) / 1000, state);
  }

  /** What a right wall clock would show. */
  public Instant trueTime() {
    return start.plusNanos(nanos);
  }

  /** Sets how far the wall clock is ahead of the true time, and what the machine says of it. */
  public void show(Duration wallError, Receipt.ClockState said) {
    error = wallError;
    state = said;
  }

  /** Sets the wall clock forward or back. No time passes. */
  public void step(Duration by) {
    error = error.plus(by);
  }

  /** Moves the true time but not the monotonic clock, as while the machine is off. */
  public void passWhileOff(Duration span) {
    start = start.plus(span);
  }

  @Override
  public long nanos() {
    return nanos;
  }

  public Duration elapsed() {
    return Duration.ofNanos(nanos);
  }

  /** The same numbers in every run, unless a test seeds it anew. */
  @Override
  public Random random() {
    return random;
  }

  @Override
  public void execute(Runnable task) {
    tasks.add(task);
  }

  @Override
  public Timer after(long delayNanos, Runnable task) {
    Due due = new Due(nanos + delayNanos, timersSet++, task);
    timers.add(due);
    return () -> execute(() -> timers.remove(due));
  }

  @Override
  public <T> Future<T> blocking(Callable<T> work) {
    Promise<T> result = Promise.promise();
    execute(
        () -> {
          T value;
          try {
            value = work.call();
          } catch (Exception e) {
            result.fail(e);
            return;
          }
          result.complete(value);
        });
    return result.future();
  }

  /** The outcome of work on a real thread, such as a commit. No time passes until it has come. */
  public <T> CompletableFuture<T> awaiting(CompletableFuture<T> work) {
    CompletableFuture<T> outcome = new CompletableFuture<>();
    awaited.add(
        () -> {
          Throwable failure = work.handle((value, thrown) -> thrown).join();
          if (failure == null) {
            outcome.complete(work.join());
          } else {
            outcome.completeExceptionally(failure);
          }
        });
    return outcome;
  }

  /** Runs what is due, moves the time, and runs what is due then. */
  public void advance(Duration jump) {
    runDue();
    nanos += jump.toNanos();
    runDue();
  }

  /** Runs tasks and timers until all wait for a later time. */
  public void runDue() {
    while (true) {
      if (!tasks.isEmpty()) {
        tasks.remove().run();
      } else if (!timers.isEmpty() && timers.first().nanos() <= nanos) {
        timers.pollFirst().task().run();
      } else if (!awaited.isEmpty()) {
        awaited.remove().run();
      } else {
        return;
      }
    }
  }

  /** Forgets all that waits, and begins a new boot. */
  public void reboot() {
    tasks.clear();
    timers.clear();
    awaited.clear();
    bootId = UUID.randomUUID();
    bootNanos = nanos;
  }
}
