package io.headwater.zerobus.sdk;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.databricks.zerobus.ZerobusException;
import com.databricks.zerobus.ZerobusJsonStream;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Row;
import io.headwater.core.destination.TableStream;
import io.headwater.core.model.TableName;
import io.headwater.zerobus.workspace.ZerobusFailures;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One SDK stream and the thread that makes every call on it. No call waits for the network, so the
 * thread ends promptly after a close or a failure, even on a frozen connection.
 *
 * <p>The forwarder's window bounds the batches held here.
 */
final class OwnedStream implements TableStream {
  /** Further batches wait in this class: an ingest that blocks in the SDK may never return. */
  static final int MAX_BATCHES_IN_SDK = 1024;

  private static final long CHECK_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);
  private static final Logger LOG = LoggerFactory.getLogger(OwnedStream.class);

  private record Waiting(List<Row> rows, CompletableFuture<List<RejectedRow>> done) {}

  private record Sent(long offset, long wireBytes, CompletableFuture<List<RejectedRow>> done) {}

  private final TableName table;
  private final ZerobusJsonStream stream;
  private final AckReceiver acks;
  private final SdkErrors errors;
  private final SdkTraffic traffic;
  private final AtomicLong unconfirmedBytes = new AtomicLong();
  private volatile boolean closing;

  // Guarded by this.
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private @Nullable DeliveryFailure ended;

  // Only the owner's thread uses these.
  private final Deque<Sent> sent = new ArrayDeque<>();
  private long lastOffset = -1;
  private long quietSinceNanos;

  OwnedStream(
      TableName table,
      ZerobusJsonStream stream,
      AckReceiver acks,
      SdkErrors errors,
      SdkTraffic traffic) {
    this.table = table;
    this.stream = stream;
    this.acks = acks;
    this.errors = errors;
    this.traffic = traffic;
  }

  /** Starts the owner, which hands this stream to {@code opened}, or closes it if nobody waits. */
  void start(CompletableFuture<TableStream> opened, Runnable onReleased) {
    Runnable owner =
        () -> {
          DeliveryFailure failure = ZerobusFailures.closed();
          try {
            if (opened.complete(this)) {
              failure = carry();
            }
          } catch (InterruptedException | RuntimeException e) {
            failure = errors.unexpected(e);
          } finally {
            failTheRest(failure);
            release();
            onReleased.run();
          }
        };
    new DefaultThreadFactory("zerobus-stream-" + table, true).newThread(owner).start();
  }

  @Override
  public synchronized CompletableFuture<List<RejectedRow>> send(List<Row> rows) {
    if (ended != null) {
      return CompletableFuture.failedFuture(ended);
    }
    Waiting batch = new Waiting(rows, new CompletableFuture<>());
    waiting.add(batch);
    acks.wake();
    return batch.done();
  }

  long unconfirmedBytes() {
    return unconfirmedBytes.get();
  }

  @Override
  public void close() {
    closing = true;
    acks.wake();
  }

  /** Moves batches until the stream ends, and returns why it did. */
  private DeliveryFailure carry() throws InterruptedException {
    while (true) {
      completeUpTo(acks.ackedOffset());
      if (closing) {
        return ZerobusFailures.closed();
      }
      String error = acks.error();
      if (error != null) {
        return settle(error);
      }
      Waiting next = sent.size() < MAX_BATCHES_IN_SDK ? peekWaiting() : null;
      error = next == null ? awaitNews() : ingest(next);
      if (error != null) {
        return settle(error);
      }
    }
  }

  /** Hands a batch to the SDK. Returns why the stream is dead, or null if the SDK took it. */
  private @Nullable String ingest(Waiting batch) {
    try {
      lastOffset =
          stream
              .ingestRecordsOffset(batch.rows(), row -> new String(row.json(), UTF_8))
              .orElse(lastOffset);
    } catch (ZerobusException e) {
      // This exception says only "Stream closed", so ask the SDK for the cause.
      return Objects.requireNonNullElse(causeOfDeath(), String.valueOf(e.getMessage()));
    }
    removeWaiting();
    long wireBytes = traffic.batchBytes(batch.rows());
    unconfirmedBytes.addAndGet(wireBytes);
    sent.add(new Sent(lastOffset, wireBytes, batch.done()));
    quietSinceNanos = System.nanoTime();
    return null;
  }

  /** Waits, then polls a quiet stream: a batch sent just as the stream dies gets no callback. */
  private @Nullable String awaitNews() throws InterruptedException {
    acks.await(sent.isEmpty() ? Long.MAX_VALUE : CHECK_PERIOD_NANOS);
    if (sent.isEmpty() || System.nanoTime() - quietSinceNanos < CHECK_PERIOD_NANOS) {
      return null;
    }
    quietSinceNanos = System.nanoTime();
    return causeOfDeath();
  }

  /** Why the stream is dead, or null if it is alive. The SDK's isClosed() is false for both. */
  private @Nullable String causeOfDeath() {
    try {
      stream.waitForOffset(Long.MAX_VALUE);
      return null;
    } catch (ZerobusException e) {
      String text = String.valueOf(e.getMessage());
      return SdkErrors.isOwnWaitTimeout(text) ? null : text;
    }
  }

  /** Completes the batches that the SDK says were acked, as callbacks may lag behind a failure. */
  private DeliveryFailure settle(String error) {
    completeUpTo(acks.ackedOffset());
    while (!sent.isEmpty() && wasAcknowledged(sent.element().offset())) {
      completeUpTo(sent.element().offset());
    }
    return errors.onStream(table, error, !sent.isEmpty());
  }

  private boolean wasAcknowledged(long offset) {
    try {
      stream.waitForOffset(offset);
      return true;
    } catch (ZerobusException e) {
      return false;
    }
  }

  private void completeUpTo(long offset) {
    while (!sent.isEmpty() && sent.element().offset() <= offset) {
      Sent batch = sent.remove();
      traffic.acknowledged(batch.wireBytes());
      unconfirmedBytes.addAndGet(-batch.wireBytes());
      batch.done().complete(List.of());
    }
  }

  private void failTheRest(DeliveryFailure failure) {
    traffic.ended(sent.stream().mapToLong(Sent::wireBytes).sum(), failure, closing);
    while (!sent.isEmpty()) {
      sent.remove().done().completeExceptionally(failure);
    }
    for (Waiting batch = pollOrEnd(failure); batch != null; batch = pollOrEnd(failure)) {
      batch.done().completeExceptionally(failure);
    }
  }

  /** Takes a waiting batch, or else makes later sends fail, so that futures complete in order. */
  private synchronized @Nullable Waiting pollOrEnd(DeliveryFailure failure) {
    if (waiting.isEmpty()) {
      ended = failure;
    }
    return waiting.poll();
  }

  private synchronized @Nullable Waiting peekWaiting() {
    return waiting.peek();
  }

  private synchronized void removeWaiting() {
    waiting.remove();
  }

  /** Closes twice: with batches in flight the first close throws; the second frees the handle. */
  private void release() {
    if (tryClose()) {
      return;
    }
    if (!tryClose()) {
      LOG.warn("The Zerobus SDK did not release a stream: table={}", table);
    }
  }

  private boolean tryClose() {
    try {
      stream.close();
      return true;
    } catch (ZerobusException e) {
      return false;
    }
  }
}
