package io.headwater.rest;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Limits;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.vertx.core.Vertx;
import io.vertx.core.WorkerExecutor;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a complete request into one commit, on the event loop if that is quick, else on a worker.
 */
final class Submitter {
  private static final Logger LOG = LoggerFactory.getLogger(Submitter.class);

  private final Ingest ingest;
  private final Limits limits;
  private final IdempotencyKeys keys;
  private final WorkerExecutor worker;

  Submitter(Vertx vertx, Ingest ingest, IdempotencyKeys keys) {
    this.ingest = ingest;
    this.limits = ingest.limits();
    this.keys = keys;
    // One thread for all listeners: decoding holds a body twice, and the heap has room for one.
    this.worker = vertx.createSharedWorkerExecutor("headwater-http-decode", 1, 1, TimeUnit.DAYS);
  }

  /**
   * Refuses a new request before its body is read. A request that fits in one read of its socket
   * cannot be paused, so this is what bounds those.
   */
  void requireRoom() throws HttpError {
    if (!ingest.isTaking()) {
      throw HttpError.shuttingDown();
    }
    if (ingest.budget().usedBytes() > limits.bufferBytes() + limits.requestBytes()) {
      throw HttpError.busy();
    }
  }

  /**
   * Stores a request.
   *
   * @param released called on any thread, once the body is in a commit or refused
   * @return the number of records once they are durable, on any thread; or a failure for {@link
   *     HttpError#from}
   */
  CompletableFuture<Integer> submit(Sender sender, RequestHead head, Body body, Runnable released) {
    boolean needsDisk = head.idempotencyKey() != null && keys.hasDoubts();
    if (!needsDisk && !head.gzip() && body.size() <= Intake.EVENT_LOOP_BYTES) {
      return attempt(sender, head, body, released);
    }
    CompletableFuture<Integer> outcome = new CompletableFuture<>();
    worker
        .executeBlocking(
            () -> {
              if (needsDisk) {
                keys.settleDoubts();
              }
              CompletableFuture<Integer> commit = attempt(sender, head, body, released);
              commit.thenAccept(outcome::complete).exceptionally(failure -> fail(outcome, failure));
              awaitIfBudgetIsSpent(commit);
              return null;
            },
            false)
        .onFailure(
            failure -> {
              released.run();
              outcome.completeExceptionally(failure);
            });
    return outcome;
  }

  private static @Nullable Void fail(CompletableFuture<?> future, Throwable failure) {
    future.completeExceptionally(failure);
    return null;
  }

  /** Small packed bodies could otherwise fill the heap with what they unpack to. */
  private void awaitIfBudgetIsSpent(CompletableFuture<Integer> commit) {
    if (ingest.budget().usedBytes() >= limits.bufferBytes()) {
      commit.exceptionally(answeredElsewhere -> 0).join();
    }
  }

  private CompletableFuture<Integer> attempt(
      Sender sender, RequestHead head, Body body, Runnable released) {
    try {
      byte[] payload = head.gzip() && body.size() > 0 ? unpack(body.take()) : body.take();
      return store(sender, head.message(payload), head.idempotencyKey());
    } catch (HttpError | Refusal refused) {
      return CompletableFuture.failedFuture(refused);
    } catch (RuntimeException bug) {
      LOG.debug("An HTTP request could not be decoded", bug);
      return CompletableFuture.failedFuture(bug);
    } finally {
      released.run();
    }
  }

  private byte[] unpack(byte[] packed) throws HttpError {
    int size = Gzip.measure(packed, limits.requestBytes());
    long others = ingest.budget().usedBytes() - packed.length;
    if (others + 2L * size > limits.bufferBytes() + 2L * limits.requestBytes()) {
      throw HttpError.busy();
    }
    return Gzip.unpack(packed, size);
  }

  private CompletableFuture<Integer> store(Sender sender, Message message, @Nullable String key)
      throws HttpError, Refusal {
    if (message.payload().length == 0) {
      throw emptyBody();
    }
    UUID fingerprint = key == null ? null : IdempotencyKeys.fingerprint(key, message);
    CompletableFuture<Integer> earlier = fingerprint == null ? null : keys.repeatOf(fingerprint);
    if (earlier != null) {
      return earlier;
    }
    Intake intake = ingest.begin(sender);
    Verdict verdict = intake.add(message);
    if (verdict instanceof Verdict.Refused refused) {
      throw refused.why();
    }
    if (!(verdict instanceof Verdict.Accepted accepted)) {
      // Ignored or filtered: HTTP can refuse, so nothing of it is ever kept as a dead letter.
      return CompletableFuture.completedFuture(0);
    }
    int records = accepted.records();
    if (records == 0 && !hasArray(message.payload())) {
      throw emptyBody();
    }
    return fingerprint == null || records == 0
        ? intake.commit().thenApply(sequence -> records)
        : keys.commitOnce(fingerprint, intake, records);
  }

  /** Tells {@code []}, which says that there is nothing to send, from mere white space. */
  private static boolean hasArray(byte[] payload) {
    return IntStream.range(0, payload.length).anyMatch(i -> payload[i] == '[');
  }

  private static HttpError emptyBody() {
    return new HttpError(
        HttpError.Code.INVALID_PAYLOAD,
        "the body is empty: send a JSON object, an array of objects, JSON Lines, or CSV with a row"
            + " below its header");
  }
}
