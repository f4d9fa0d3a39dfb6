package io.headwater.storage;

import io.headwater.core.testing.CommitGate;
import io.headwater.storage.database.BatchSyncer;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Stands between the writer and the real disk, so that a test can hold or fail a sync. */
public final class SyncGate implements BatchSyncer, CommitGate {
  private enum Mode {
    OPEN,
    HOLD,
    FAIL,
    FAIL_AFTER_WRITING
  }

  private Mode mode = Mode.OPEN;
  private boolean holding;
  private int syncs;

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
  public synchronized int syncs() {
    return syncs;
  }

  @Override
  public void writeAndSync(RocksDB rocks, WriteBatch batch) throws RocksDBException {
    Mode verdict = awaitVerdict();
    if (verdict != Mode.FAIL) {
      BatchSyncer.REAL.writeAndSync(rocks, batch);
    }
    if (verdict != Mode.OPEN) {
      throw new RocksDBException("the test failed this sync");
    }
    synchronized (this) {
      syncs++;
    }
  }

  @Override
  public synchronized boolean isHolding() {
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
