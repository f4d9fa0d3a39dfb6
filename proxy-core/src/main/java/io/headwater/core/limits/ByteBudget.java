package io.headwater.core.limits;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The one bound on all bytes between the sockets and the disk. Thread-safe.
 *
 * <p>{@code Ingest} charges it for commits under way. Each connection charges it, through an {@link
 * Account}, for what it holds itself, such as half a request. When it is spent, connections stop
 * reading. Half-received messages could then wait on each other for ever, so while the disk keeps
 * up one connection at a time may overdraw, to finish its message.
 */
public final class ByteBudget {
  private final long limit;
  private final long requestBytes;
  private final Set<Account> paused = new LinkedHashSet<>();
  private long receiving;
  private long committing;
  private @Nullable Account overdrawn;

  /** {@code requestBytes} is the largest request, and so the most that one overdraft can take. */
  public ByteBudget(long limit, long requestBytes) {
    this.limit = limit;
    this.requestBytes = requestBytes;
  }

  /**
   * Opens an account for one connection.
   *
   * @param resume called on any thread when a paused connection may read again; must not block
   */
  public Account open(Runnable resume) {
    return new Account(resume);
  }

  public synchronized long usedBytes() {
    return receiving + committing;
  }

  /** Whether connections have to stop reading. */
  public boolean isSpent() {
    return usedBytes() >= limit;
  }

  /** Whether the budget is so tight that a holder that may wait for days should free memory. */
  public boolean isNearlySpent() {
    return usedBytes() > limit * 3 / 4;
  }

  /**
   * Whether the bytes held pass the limit by more than this many of the largest requests. A
   * listener then refuses new requests, since it cannot pause what a sender may send unasked.
   */
  public boolean isOverdrawnBy(int requests) {
    return usedBytes() > limit + requests * requestBytes;
  }

  /** Whether a compressed request, already charged, has room for its two unpacked copies. */
  public boolean hasRoomToUnpack(long packedBytes, long unpackedBytes) {
    return usedBytes() - packedBytes + 2 * unpackedBytes <= limit + 2 * requestBytes;
  }

  /**
   * Blocks a worker until its commit has ended, well or badly, if the budget is spent. Small packed
   * messages could otherwise fill the heap with what they unpack to.
   */
  public void awaitIfSpent(CompletableFuture<?> commit) {
    if (isSpent()) {
      commit.handle((stored, failure) -> 0).join();
    }
  }

  /** Charges the bytes of a commit, until {@link #endCommit}. */
  public synchronized void beginCommit(long bytes) {
    committing += bytes;
  }

  public void endCommit(long bytes) {
    List<Account> resumed;
    synchronized (this) {
      committing -= bytes;
      resumed = unpause();
    }
    resumed.forEach(account -> account.resume.run());
  }

  private boolean isDiskBehind() {
    return committing > limit / 2;
  }

  private boolean mayRead(Account account) {
    if (!isSpent()) {
      return true;
    }
    if (overdrawn == null && account.held > 0 && !isDiskBehind()) {
      overdrawn = account;
    }
    return overdrawn == account;
  }

  private List<Account> unpause() {
    boolean nobodyCanRead = isSpent() && (overdrawn != null || isDiskBehind());
    if (paused.isEmpty() || nobodyCanRead) {
      return List.of();
    }
    List<Account> resumed = paused.stream().filter(this::mayRead).toList();
    resumed.forEach(paused::remove);
    return resumed;
  }

  /** The bytes that one connection holds. */
  public final class Account implements AutoCloseable {
    private final Runnable resume;
    private long held;
    private boolean closed;

    private Account(Runnable resume) {
      this.resume = resume;
    }

    /**
     * States all the bytes that the connection holds now, apart from those in a commit. Call it
     * after every read, and after handing bytes to a commit.
     *
     * @return false if the connection must stop reading until it is resumed
     */
    public boolean hold(long bytes) {
      boolean mayRead;
      List<Account> resumed;
      synchronized (ByteBudget.this) {
        if (closed) {
          return false;
        }
        boolean shrank = bytes < held;
        setHeld(bytes);
        // Paused connections get the overdraft before this connection gets it again.
        resumed = shrank ? unpause() : List.of();
        mayRead = mayRead(this);
        if (mayRead) {
          paused.remove(this);
        } else {
          paused.add(this);
        }
      }
      resumed.forEach(account -> account.resume.run());
      return mayRead;
    }

    @Override
    public void close() {
      List<Account> resumed;
      synchronized (ByteBudget.this) {
        closed = true;
        paused.remove(this);
        setHeld(0);
        resumed = unpause();
      }
      resumed.forEach(account -> account.resume.run());
    }

    private void setHeld(long bytes) {
      if (overdrawn == this && (bytes < held || isDiskBehind() || !isSpent())) {
        overdrawn = null;
      }
      receiving += bytes - held;
      held = bytes;
    }
  }
}
