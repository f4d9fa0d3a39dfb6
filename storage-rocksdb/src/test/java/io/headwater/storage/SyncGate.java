package io.headwater.storage;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Stands between the writer and the real disk, so that a test can hold or fail a sync. */
public final class SyncGate implements Disk {
  private enum Mode {
    OPEN,
    HOLD,
    FAIL,
    FAIL_AFTER_WRITING
  }

  private Mode mode = Mode.OPEN;
  private boolean holding;
  private int syncs;

  /** The next commit waits before its sync, until {@link #release} or {@link #fail}. */
  public void hold() {
    set(Mode.HOLD);
  }

  /**
   * Lets the held commit and all later ones through. After failures the store reopens by itself.
   */
  public void release() {
    set(Mode.OPEN);
  }

  /** Fails the held commit and all later ones, until {@link #release}. */
  public void fail() {
    set(Mode.FAIL);
  }

  /** Like {@link #fail}, but each commit reaches the disk all the same. */
  public void failAfterWriting() {
    set(Mode.FAIL_AFTER_WRITING);
  }

  /** Waits until a commit is being held. */
  public void awaitHeld() {
    await()
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(60))
        .until(this::isHolding);
  }

  /** The commits that went through. */
  public synchronized int syncs() {
    return syncs;
  }

  @Override
  public void writeAndSync(RocksDB rocks, WriteBatch batch) throws RocksDBException {
    Mode verdict = awaitVerdict();
    if (verdict != Mode.FAIL) {
      Disk.REAL.writeAndSync(rocks, batch);
    }
    if (verdict != Mode.OPEN) {
      throw new RocksDBException("the test failed this sync");
    }
    synchronized (this) {
      syncs++;
    }
  }

  private synchronized boolean isHolding() {
    return holding && mode == Mode.HOLD;
  }

  private synchronized void set(Mode next) {
    mode = next;
    notifyAll();
  }

  private synchronized Mode awaitVerdict() throws RocksDBException {
    holding = true;
    try {
      while (mode == Mode.HOLD) {
        wait();
      }
      return mode;
    } catch (InterruptedException e) {
      throw new RocksDBException("interrupted");
    } finally {
      holding = false;
    }
  }
}
