package io.headwater.core.testing;

import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Commits a {@link MemoryQueue}'s writes one by one, in order, as far as the gate allows. It has no
 * thread: a caller that finds no other at work commits all that waits, and runs the callbacks.
 */
final class MemoryWriter implements CommitGate {
  private enum Mode {
    OPEN,
    HOLD,
    FAIL,
    FAIL_AFTER_WRITING
  }

  private record Write(List<Change> changes, CompletableFuture<Long> done) {}

  private final MemoryStore store;
  private final Consumer<TableName> onAppend;
  private final Queue<Write> waiting = new ArrayDeque<>();
  private Mode mode = Mode.OPEN;
  private boolean isAtWork;
  private boolean hasFailed;
  private boolean isClosed;
  private int syncs;

  MemoryWriter(MemoryStore store, Consumer<TableName> onAppend) {
    this.store = store;
    this.onAppend = onAppend;
  }

  CompletableFuture<Long> submit(List<Change> changes) {
    Write write = new Write(changes, new CompletableFuture<>());
    changeAndWork(() -> waiting.add(write));
    return write.done();
  }

  /** Why nothing can be written just now, or null. */
  synchronized @Nullable Refusal refusal() {
    if (hasFailed) {
      return new Refusal(Refusal.Kind.UNAVAILABLE, "the gateway's disk is failing or full");
    }
    return isClosed ? new Refusal(Refusal.Kind.UNAVAILABLE, "the gateway is shutting down") : null;
  }

  /** Refuses the writes that wait, and all later ones. */
  void close() {
    changeAndWork(() -> isClosed = true);
  }

  @Override
  public void hold() {
    set(Mode.HOLD);
  }

  @Override
  public void release() {
    set(Mode.OPEN);
  }

  @Override
  public void fail() {
    set(Mode.FAIL);
  }

  @Override
  public void failAfterWriting() {
    set(Mode.FAIL_AFTER_WRITING);
  }

  @Override
  public synchronized boolean isHolding() {
    return mode == Mode.HOLD && !waiting.isEmpty();
  }

  @Override
  public synchronized int syncs() {
    return syncs;
  }

  private void set(Mode next) {
    changeAndWork(
        () -> {
          mode = next;
          hasFailed &= next == Mode.FAIL || next == Mode.FAIL_AFTER_WRITING;
        });
  }

  private void changeAndWork(Runnable change) {
    synchronized (this) {
      change.run();
      if (isAtWork) {
        return;
      }
      isAtWork = true;
    }
    // Callbacks run outside the lock, since they may take locks of their own.
    for (Runnable callbacks = commitNext(); callbacks != null; callbacks = commitNext()) {
      callbacks.run();
    }
  }

  /** Returns what tells of the outcome, or null if no write can go on. */
  private synchronized @Nullable Runnable commitNext() {
    if (waiting.isEmpty() || (mode == Mode.HOLD && !isClosed)) {
      isAtWork = false;
      return null;
    }
    Write write = waiting.remove();
    if (refusal() != null || mode == Mode.FAIL) {
      hasFailed |= mode == Mode.FAIL;
      return failure(write, refusal());
    }
    long firstSequence;
    try {
      firstSequence = store.commit(write.changes());
    } catch (IllegalArgumentException invalid) {
      return failure(write, new Refusal(Refusal.Kind.UNAVAILABLE, invalid.getMessage()));
    }
    hasFailed = mode == Mode.FAIL_AFTER_WRITING;
    syncs += hasFailed ? 0 : 1;
    Runnable answer =
        hasFailed ? failure(write, refusal()) : () -> write.done().complete(firstSequence);
    return () -> {
      write.changes().stream()
          .filter(Change.Enqueue.class::isInstance)
          .map(change -> ((Change.Enqueue) change).table())
          .distinct()
          .forEach(onAppend);
      answer.run();
    };
  }

  private static Runnable failure(Write write, Refusal why) {
    return () -> write.done().completeExceptionally(why);
  }
}
