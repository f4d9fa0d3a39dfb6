package io.headwater.core.net;

import java.util.Comparator;
import java.util.TreeSet;

/**
 * Bounds the memory of connections that have not signed in, by closing some of them. They stay out
 * of the byte budget, so that they cannot pause real senders. One event loop owns it.
 */
public final class PreAuthMemory {
  /** Which connection is closed when the bound is passed. */
  public enum Evict {
    /** The connection that has held bytes for the longest time. */
    OLDEST,
    /** The connection that holds the most bytes; in a tie, the newest. */
    LARGEST
  }

  private final long maxBytes;
  private final TreeSet<Account> inOrderOfEviction;
  private long totalBytes;
  private long nextTicket;

  public PreAuthMemory(long maxBytes, Evict evict) {
    Comparator<Account> oldestFirst = Comparator.comparingLong(account -> account.ticket);
    Comparator<Account> smallestFirst = Comparator.comparingLong(account -> account.bytes);
    Comparator<Account> largestFirst = smallestFirst.thenComparing(oldestFirst).reversed();
    this.maxBytes = maxBytes;
    this.inOrderOfEviction = new TreeSet<>(evict == Evict.OLDEST ? oldestFirst : largestFirst);
  }

  /** {@code onEvicted} must close the connection, whose account is already closed by then. */
  public Account open(Runnable onEvicted) {
    return new Account(onEvicted);
  }

  /** The memory that one connection holds. */
  public final class Account {
    private final Runnable onEvicted;
    private long ticket;
    private long bytes;
    private boolean closed;

    private Account(Runnable onEvicted) {
      this.onEvicted = onEvicted;
    }

    /** Sets the bytes that the connection holds. This or another connection may be evicted. */
    public void hold(long heldBytes) {
      if (closed) {
        return;
      }
      if (bytes > 0) {
        inOrderOfEviction.remove(this);
      } else {
        ticket = nextTicket++;
      }
      totalBytes += heldBytes - bytes;
      bytes = heldBytes;
      if (bytes > 0) {
        inOrderOfEviction.add(this);
      }
      while (totalBytes > maxBytes) {
        Account evicted = inOrderOfEviction.first();
        evicted.close();
        evicted.onEvicted.run();
      }
    }

    void add(long moreBytes) {
      hold(bytes + moreBytes);
    }

    /** Frees all the account's bytes, and ignores later calls. */
    public void close() {
      hold(0);
      closed = true;
    }
  }
}
