package io.headwater.grpc.zerobus;

import java.util.concurrent.Semaphore;

/** One stream's part of a listener's bytes. The worker takes it, and any thread may close it. */
final class Reservation {
  private final Semaphore pool;
  private int bytes;
  private boolean closed;

  Reservation(Semaphore pool) {
    this.pool = pool;
  }

  /** Makes this the reservation's size, or else leaves it empty and returns false. */
  synchronized boolean resize(long wanted) {
    if (wanted != bytes) {
      pool.release(bytes);
      bytes =
          !closed && wanted <= Integer.MAX_VALUE && pool.tryAcquire((int) wanted)
              ? (int) wanted
              : 0;
    }
    return wanted == bytes;
  }

  synchronized void close() {
    resize(0);
    closed = true;
  }
}
