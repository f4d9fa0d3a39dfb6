package io.headwater.rest;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.ByteBudget;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.net.ConnectionHandler;
import io.headwater.core.source.PathService;
import io.headwater.core.text.Sizes;
import io.netty.handler.codec.DecoderException;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One sender's connection. Its listener's event loop owns it.
 *
 * <pre>
 * Idle -> SigningIn -> Receiving -> Storing -> Idle
 *   \_________\___________\______-> Closing        (refused before the request's end)
 * </pre>
 *
 * <p>A request for a token signs in last, since its form may hold the credentials. It stays a
 * stranger's, and takes nothing from the budget.
 */
final class RestConnection implements ConnectionHandler.Http {
  /** What a request costs beside its body, so that tiny ones are bounded too. */
  private static final int REQUEST_OVERHEAD_BYTES = Sizes.KB;

  private sealed interface State {}

  private record SigningIn(HttpServerRequest request) implements State {}

  private record Receiving(HttpServerRequest request, RequestHead head, RequestBody body)
      implements State {
    boolean isForToken() {
      return head.kind() == RequestHead.Kind.TOKEN;
    }
  }

  private enum Phase implements State {
    NEW,
    IDLE,
    STORING,
    CLOSING
  }

  private final Context context;
  private final HttpContext desk;
  private final Ingest ingest;
  private final AdmittedSocket visit;
  private final Sender sender;
  private final RefusalReporter refusals;
  private final SocketValve valve;
  private final ByteBudget.Account account;
  private State state = Phase.NEW;
  private long sinceNanos = System.nanoTime();
  private boolean wasHeldBack;
  private boolean closed;

  /** Whom the request under way acts for. */
  private Principal principal = Principal.ANONYMOUS;

  /** The last client that signed in, whose removal ends the connection. */
  private Principal watched = Principal.ANONYMOUS;

  private Runnable stopWatching = () -> {};

  RestConnection(AdmittedSocket visit, Context context, HttpContext desk) {
    this.context = context;
    this.desk = desk;
    this.ingest = desk.ingest();
    this.visit = visit;
    this.sender = new Sender(Protocol.HTTP, visit.address()).at(visit.address());
    this.refusals = new RefusalReporter(ingest, desk.listenerPort(), sender);
    VersionCheck.install(visit.channel().pipeline());
    this.valve = SocketValve.install(visit.channel());
    this.account = ingest.budget().open(() -> context.runOnContext(resumed -> chargeBudget()));
  }

  @Override
  public void onInvalidRequest(HttpServerRequest request) {
    onRequest(request);
  }

  @Override
  public void onRequest(HttpServerRequest request) {
    if (state == Phase.CLOSING) {
      return;
    }
    principal = Principal.ANONYMOUS;
    refusals.presented(null);
    try {
      RequestHead head =
          RequestHead.read(
              request,
              desk.serviceAt(request.path()),
              ingest.limits(),
              ingest.router(),
              desk.listenerPort());
      if (valve.isBackedUp()) {
        throw HttpError.unavailable("the replies to earlier requests have not been read");
      }
      if (head.kind() == RequestHead.Kind.TOKEN) {
        BrowserGuard.requireNoPage(request);
        receive(request, head);
      } else {
        signIn(request, head);
      }
    } catch (HttpError error) {
      refuseAndClose(request, error);
    }
  }

  @Override
  public void onClosed() {
    closed = true;
    stopWatching.run();
    if (visit.isRefused()) {
      ingest.refusals().add(RefusalCounts.Outcome.REFUSED, 1);
    } else if (state instanceof Receiving receiving) {
      refusals.refused(receiving.request(), principal, HttpError.hungUp(receiving.body().size()));
    } else if (isWithinHead()) {
      refusals.refused(watched, "it hung up before its request's headers had come whole");
    }
    // A body that waits for the worker stays charged, or hanging up would get round the budget.
    if (state != Phase.STORING) {
      enter(Phase.CLOSING);
      account.close();
    }
  }

  @Override
  public void checkDeadlines(long nowNanos) {
    boolean isConnecting =
        state == Phase.NEW
            || state instanceof SigningIn
            || (state instanceof Receiving form && form.isForToken());
    Duration timeout =
        isConnecting ? ingest.limits().connectTimeout() : ingest.limits().requestTimeout();
    if (state == Phase.STORING || nowNanos - sinceNanos < timeout.toNanos()) {
      return;
    }
    if (state instanceof Receiving receiving) {
      refuseAndClose(
          receiving.request(),
          wasHeldBack ? HttpError.busy() : HttpError.timeout(receiving.body().size(), timeout));
    } else if (state instanceof SigningIn waiting) {
      refuseAndClose(waiting.request(), HttpError.unavailable("too many sign-ins are waiting"));
    } else {
      if (isWithinHead()) {
        refusals.refused(
            watched,
            "the request's headers were not complete after "
                + timeout.toMillis()
                + "ms, or it is not HTTP");
        enter(Phase.CLOSING);
      }
      valve.closeNow();
    }
  }

  /** A probe that sends nothing, and a connection that idles between requests, are no refusals. */
  private boolean isWithinHead() {
    return (state == Phase.NEW || state == Phase.IDLE) && valve.hasBegunRequest();
  }

  /** Refuses a request that is still arriving. One that is being stored gets its answer. */
  @Override
  public void stop() {
    if (state instanceof Receiving receiving) {
      refuseAndClose(receiving.request(), HttpError.shuttingDown());
    } else if (state instanceof SigningIn waiting) {
      refuseAndClose(waiting.request(), HttpError.shuttingDown());
    }
    valve.stopLingering();
  }

  private void signIn(HttpServerRequest request, RequestHead head) throws HttpError {
    CompletableFuture<Principal> judged = desk.signIn().signIn(request, head, visit);
    if (judged.isDone() && !judged.isCompletedExceptionally()) {
      admit(request, head, judged.join());
      return;
    }
    SigningIn waiting = new SigningIn(request);
    enter(waiting);
    request.pause();
    valve.setReading(false);
    Future.fromCompletionStage(judged, context)
        .onComplete(
            (known, failure) -> {
              if (state.equals(waiting) && failure == null) {
                valve.setReading(true);
                admit(request, head, known);
              } else if (state.equals(waiting)) {
                refuseAndClose(request, HttpError.from(failure));
              } else if (closed) {
                refusals.refused(
                    request,
                    principal,
                    failure == null ? HttpError.hungUp(0) : HttpError.from(failure));
              }
              request.resume();
            });
  }

  private void admit(HttpServerRequest request, RequestHead head, Principal known) {
    principal = known;
    if (!known.isAnonymous() && !known.equals(watched)) {
      stopWatching.run();
      watched = known;
      stopWatching = known.whenRevoked(() -> context.runOnContext(event -> onRevoked()));
    }
    try {
      desk.submitter().requireRoom();
      receive(request, head);
    } catch (HttpError error) {
      refuseAndClose(request, error);
    }
  }

  private void receive(HttpServerRequest request, RequestHead head) {
    enter(new Receiving(request, head, new RequestBody()));
    if (head.kind() != RequestHead.Kind.TOKEN) {
      visit.setSignedIn(true);
    }
    wasHeldBack = false;
    request.handler(this::onChunk).endHandler(end -> onEnd()).exceptionHandler(this::onBroken);
    if (head.expectsContinue()) {
      request.response().writeContinue();
    }
  }

  /** A request that is being stored gets its answer first. */
  private void onRevoked() {
    if (state instanceof Receiving receiving && !principal.isValid()) {
      refuseAndClose(
          receiving.request(),
          new HttpError(HttpError.Code.UNAUTHENTICATED, "the client was removed or changed"));
    } else if (state == Phase.IDLE && !watched.isValid() && !closed) {
      valve.closeNow();
    }
  }

  private void onChunk(Buffer chunk) {
    if (state instanceof Receiving receiving) {
      int limit = receiving.head().maxBodyBytes();
      if (chunk.length() > limit - receiving.body().size()) {
        refuseAndClose(receiving.request(), HttpError.tooLarge("the body", limit));
      } else {
        receiving.body().append(chunk);
        chargeBudget();
      }
    }
  }

  private void chargeBudget() {
    if (state instanceof Receiving receiving && !receiving.isForToken()) {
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
    CompletableFuture<PathService.Reply> outcome =
        receiving.isForToken()
            ? desk.tokens()
                .issue(
                    receiving.request().getHeader(HttpHeaders.AUTHORIZATION),
                    receiving.body().take(),
                    visit,
                    refusals::presented)
            : desk.submitter()
                .submit(
                    new RequestSubmitter.Request(
                        sender, principal, receiving.head(), receiving.body()),
                    () -> account.hold(0));
    Future.fromCompletionStage(outcome, context)
        .onComplete((reply, failure) -> answer(receiving, reply, failure));
  }

  private void answer(Receiving done, PathService.Reply reply, @Nullable Throwable failure) {
    enter(Phase.IDLE);
    visit.setSignedIn(false);
    if (failure != null) {
      refusals.refused(done.request(), principal, failure);
    }
    if (closed) {
      onClosed();
      return;
    }
    boolean isLast = !watched.isValid();
    if (isLast) {
      beginClosing(done.request());
    }
    Future<Void> written =
        failure == null
            ? HttpReplies.success(done.request(), done.head(), reply)
            : HttpReplies.error(done.request(), done.head().service(), HttpError.from(failure));
    valve.answered();
    if (isLast) {
      written.onComplete(sent -> visit.endOutput());
    }
  }

  private void refuseAndClose(HttpServerRequest request, HttpError error) {
    refusals.refused(request, principal, error);
    beginClosing(request);
    HttpReplies.error(request, desk.serviceAt(request.path()), error)
        .onComplete(written -> visit.endOutput());
  }

  private void beginClosing(HttpServerRequest request) {
    enter(Phase.CLOSING);
    account.close();
    valve.linger();
    HttpReplies.markLast(request);
  }

  private void enter(State next) {
    state = next;
    sinceNanos = System.nanoTime();
  }
}
