package io.headwater.zerobus.sdk;

import com.databricks.zerobus.AckCallback;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes the acks and the error of one stream from the SDK's threads. A callback that calls the SDK
 * crashes the JVM, and one that throws loses later acks, so these only store a value and wake the
 * owner.
 */
final class AckReceiver implements AckCallback {
  private final Semaphore wakeUps = new Semaphore(0);
  private volatile long ackedOffset = -1;
  private volatile @Nullable String error;

  @Override
  public void onAck(long offset) {
    ackedOffset = offset;
    wake();
  }

  @Override
  public void onError(long offset, String message) {
    error = message;
    wake();
  }

  long ackedOffset() {
    return ackedOffset;
  }

  @Nullable String error() {
    return error;
  }

  void wake() {
    wakeUps.release();
  }

  /** Returns once woken, or after the time. */
  void await(long nanos) throws InterruptedException {
    if (wakeUps.tryAcquire(nanos, TimeUnit.NANOSECONDS)) {
      wakeUps.drainPermits();
    }
  }
}
