package io.headwater.storage.ledger;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * How many tables or bytes each origin and each device holds. Thread-safe.
 *
 * <p>Keys are hashed into a fixed number of counters, so made-up names take no memory. Two keys
 * that hash to one counter share an allowance.
 */
public final class ShareCounts {
  private static final int COUNTERS = 1 << 13;

  private final AtomicLong all = new AtomicLong();
  private final AtomicLongArray byOrigin = new AtomicLongArray(COUNTERS);
  private final AtomicLongArray byDevice = new AtomicLongArray(COUNTERS);

  public long all() {
    return all.get();
  }

  public long ofOrigin(ShareKey key) {
    return byOrigin.get(Math.floorMod(key.origin(), COUNTERS));
  }

  public long ofDevice(ShareKey key) {
    return byDevice.get(Math.floorMod(key.device(), COUNTERS));
  }

  public void add(ShareKey key, long amount) {
    all.addAndGet(amount);
    byOrigin.addAndGet(Math.floorMod(key.origin(), COUNTERS), amount);
    byDevice.addAndGet(Math.floorMod(key.device(), COUNTERS), amount);
  }

  void replaceWith(ShareCounts other) {
    all.set(other.all());
    for (int i = 0; i < COUNTERS; i++) {
      byOrigin.set(i, other.byOrigin.get(i));
      byDevice.set(i, other.byDevice.get(i));
    }
  }
}
