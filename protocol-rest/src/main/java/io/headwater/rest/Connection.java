package io.headwater.rest;

import io.headwater.core.ingest.ByteBudget;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Tally;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.Sizes;
import io.netty.handler.codec.DecoderException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One sender's connection. Its listener's event loop owns it.
 *
 * <pre>
 * Idle -> Receiving -> Storing -> Idle
 *   \________\______-> Closing        (refused before the request's end)
 * </pre>
 */
final class Connection {
  /** What a request costs beside its body, so that tiny ones are bounded too. */
  private static final int REQUEST_OVERHEAD_BYTES = Sizes.KB;

  private sealed interface State {}

  private record Receiving(HttpServerRequest request, RequestHead head, Body body)
      implements State {}

  private enum Phase implements State {
    IDLE,
    STORING,
    CLOSING
  }

  private final Context context;
  private final Ingest ingest;
  private final Submitter submitter;
  private final Sender sender;
  private final SocketValve valve;
  private final ByteBudget.Account account;
  private State state = Phase.IDLE;
  private long sinceNanos = System.nanoTime();
  private boolean wasHeldBack;
  private boolean closed;

  Connection(HttpConnection http, Context context, Ingest ingest, Submitter submitter) {
    this.context = context;
    this.ingest = ingest;
    this.submitter = submitter;
    this.sender = new Sender(Protocol.HTTP, http.remoteAddress().hostAddress());
    this.valve = SocketValve.install(http);
    this.account = ingest.budget().open(() -> context.runOnContext(resumed -> chargeBudget()));
  }

  void onRequest(HttpServerRequest request) {
    if (state == Phase.CLOSING) {
      return;
    }
    RequestHead head;
    try {
      head = RequestHead.read(request, ingest.limits(), ingest.router());
      submitter.requireRoom();
      if (valve.isBackedUp()) {
        throw HttpError.unavailable("the replies to earlier requests have not been read");
      }
    } catch (HttpError error) {
      refuseAndClose(request, error);
      return;
    }
    enter(new Receiving(request, head, new Body()));
    wasHeldBack = false;
    request.handler(this::onChunk).endHandler(end -> onEnd()).exceptionHandler(this::onBroken);
    if (head.expectsContinue()) {
      request.response().writeContinue();
    }
  }

  void onClosed() {
    closed = true;
    if (state instanceof Receiving) {
      ingest.tally().add(Tally.Outcome.REFUSED, 1);
    }
    // A body that waits for the worker stays charged, or hanging up would get round the budget.
    if (state != Phase.STORING) {
      enter(Phase.CLOSING);
      account.close();
    }
  }

  void checkDeadline(long nowNanos) {
    Duration timeout = ingest.limits().requestTimeout();
    if (state == Phase.STORING || nowNanos - sinceNanos < timeout.toNanos()) {
      return;
    }
    if (state instanceof Receiving receiving) {
      refuseAndClose(
          receiving.request(),
          wasHeldBack ? HttpError.busy() : HttpError.timeout(receiving.body().size(), timeout));
    } else {
      valve.closeNow();
    }
  }

  /** Refuses a request that is still arriving. One that is being stored gets its answer. */
  void stop() {
    if (state instanceof Receiving receiving) {
      refuseAndClose(receiving.request(), HttpError.shuttingDown());
    }
    valve.stopLingering();
  }

  private void onChunk(Buffer chunk) {
    if (state instanceof Receiving receiving) {
      int limit = ingest.limits().requestBytes();
      if (chunk.length() > limit - receiving.body().size()) {
        refuseAndClose(receiving.request(), HttpError.tooLarge("the body", limit));
      } else {
        receiving.body().append(chunk);
        chargeBudget();
      }
    }
  }

  private void chargeBudget() {
    if (state instanceof Receiving receiving) {
      long held = (long) receiving.body().size() + receiving.request().uri().length();
      boolean mayRead = account.hold(held + REQUEST_OVERHEAD_BYTES);
      wasHeldBack |= !mayRead;
      valve.setReading(mayRead);
    }
  }

  private void onBroken(Throwable cause) {
    boolean isMalformed =
        cause instanceof DecoderException || cause instanceof IllegalArgumentException;
    if (isMalformed && state instanceof Receiving receiving) {
      refuseAndClose(receiving.request(), HttpError.malformed(cause));
    }
  }

  private void onEnd() {
    if (!(state instanceof Receiving receiving)) {
      return;
    }
    enter(Phase.STORING);
    valve.setReading(true);
    CompletableFuture<Integer> stored =
        submitter.submit(sender, receiving.head(), receiving.body(), () -> account.hold(0));
    Future.fromCompletionStage(stored, context)
        .onComplete((records, failure) -> answer(receiving, records, failure));
  }

  private void answer(Receiving done, Integer records, @Nullable Throwable failure) {
    enter(Phase.IDLE);
    if (failure != null) {
      ingest.tally().add(Tally.Outcome.REFUSED, 1);
    }
    if (closed) {
      onClosed();
    } else if (failure == null) {
      Replies.success(done.request(), done.head(), records);
    } else {
      Replies.error(done.request(), HttpError.from(failure));
    }
  }

  private void refuseAndClose(HttpServerRequest request, HttpError error) {
    enter(Phase.CLOSING);
    account.close();
    ingest.tally().add(Tally.Outcome.REFUSED, 1);
    valve.linger();
    Replies.lastError(request, error).onComplete(written -> valve.endOutput());
  }

  private void enter(State next) {
    state = next;
    sinceNanos = System.nanoTime();
  }
}
