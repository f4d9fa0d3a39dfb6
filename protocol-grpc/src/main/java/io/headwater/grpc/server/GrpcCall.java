package io.headwater.grpc.server;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.text.Sizes;
import io.netty.buffer.ByteBuf;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * One call, from its headers to its status. Messages wait in the inbox for the worker, and turns
 * wait for the disk. Replies leave in order, and the status after them.
 */
final class GrpcCall {
  private static final int MAX_WAITING_BYTES = 256 * Sizes.KB;
  private static final int MAX_TURNS = 1024;

  private final GrpcContext site;
  private final GrpcConnection connection;
  private final GrpcService service;
  private final ReplyWriter responder;
  private final Deframer deframer;
  private final Queue<ReceivedMessage> inbox = new ConcurrentLinkedQueue<>();
  private final Deque<MessageDecoder.Batch> turns = new ArrayDeque<>();
  private Sender sender;
  private @Nullable MessageDecoder decoder;
  private Runnable unwatch = () -> {};
  private long waitingBytes;
  private long messageBeganNanos = System.nanoTime();
  private boolean hadMessage;
  private boolean decoding;

  /** Set once no more is read. */
  private @Nullable CallStatus outcome;

  private boolean ended;

  GrpcCall(
      GrpcContext site,
      GrpcConnection connection,
      GrpcService service,
      ReplyWriter responder,
      boolean gzip) {
    this.site = site;
    this.connection = connection;
    this.service = service;
    this.responder = responder;
    this.sender = connection.sender();
    this.deframer = new Deframer(site.ingest().limits().requestBytes(), gzip);
  }

  void signedIn(Principal principal, GrpcService.CallHandler conversation) {
    if (ended) {
      return;
    }
    sender = sender.signedInAs(principal.name());
    decoder = new MessageDecoder(site.ingest(), sender, principal, conversation);
    unwatch =
        principal.whenRevoked(
            () ->
                connection.later(
                    () ->
                        abort(Refusal.Kind.UNAUTHENTICATED, "the client was removed or changed")));
    if (service.isStreaming()) {
      responder.begin();
    }
    advance();
  }

  void onData(ByteBuf data) {
    try {
      while (outcome == null && data.isReadable()) {
        if (hadMessage && deframer.held() == 0) {
          messageBeganNanos = System.nanoTime();
        }
        ReceivedMessage frame = deframer.next(data);
        if (frame != null) {
          hadMessage = true;
          waitingBytes += frame.cost();
          inbox.add(frame);
        }
      }
    } catch (Refusal why) {
      refuse(why);
    }
    advance();
  }

  /** The client has sent all. */
  void onEnd() {
    if (deframer.held() > 0 || (!hadMessage && !service.isStreaming())) {
      refuse(new Refusal(Refusal.Kind.UNDECODABLE, "the call ended without a whole message"));
    } else if (outcome == null) {
      outcome = CallStatus.OK;
    }
    advance();
  }

  /** The stream is gone, so nothing more can be said on it. */
  void onClosed() {
    if (outcome == null && deframer.held() > 0) {
      site.refused(sender, "", "the call was cancelled or cut off in the middle of a message");
    }
    ended = true;
    outcome = Objects.requireNonNullElse(outcome, CallStatus.OK);
    discardInput();
    unwatch.run();
    if (decoder != null) {
      decoder.close();
    }
  }

  void checkDeadline(long nowNanos) {
    Duration timeout = site.ingest().limits().requestTimeout();
    boolean awaited = outcome == null && (!hadMessage || deframer.held() > 0);
    if (awaited && nowNanos - messageBeganNanos > timeout.toNanos()) {
      abort(Refusal.Kind.UNAVAILABLE, "a message took over " + timeout.toMillis() + " ms to come");
    }
  }

  /** Answers what is on its way to the disk, and ends. */
  void stop(Duration grace) {
    if (outcome != null) {
      return;
    }
    byte[] signal = hadMessage && decoder != null ? service.closeSignal(grace) : null;
    if (signal != null) {
      responder.send(signal);
    }
    outcome = outcomeOf(new Refusal(Refusal.Kind.UNAVAILABLE, "the gateway is shutting down"));
    discardInput();
    advance();
  }

  /** Ends the call without decoding what waits. What is on its way to the disk is answered. */
  void abort(Refusal.Kind kind, String reason) {
    if (!ended) {
      site.ingest().devices().refused(sender, reason);
      endAtOnce(new Refusal(kind, reason));
    }
  }

  /** The same, for a refusal that has been listed. */
  void endAtOnce(Refusal why) {
    if (!ended) {
      outcome = outcomeOf(why);
      discardInput();
      advance();
    }
  }

  int halfReceivedBytes() {
    return deframer.held();
  }

  long heldBytes() {
    return deframer.held() + waitingBytes;
  }

  /** Gives flow-control credit if the call can take more. What follows its end is thrown away. */
  void giveCredit(boolean budgetHasRoom) {
    boolean keepsUp =
        decoder != null
            && waitingBytes < MAX_WAITING_BYTES
            && turns.size() < MAX_TURNS
            && !responder.isBackedUp();
    if (outcome != null || (budgetHasRoom && keepsUp)) {
      responder.giveCredit();
    }
  }

  void owe(int bytes) {
    responder.owe(bytes);
  }

  /** Ends the call after the messages that came before. */
  private void refuse(Refusal why) {
    if (outcome == null) {
      site.ingest().devices().refused(sender, why.reason());
      outcome = outcomeOf(why);
      deframer.clear();
    }
  }

  private void discardInput() {
    deframer.clear();
    for (ReceivedMessage frame = inbox.poll(); frame != null; frame = inbox.poll()) {
      waitingBytes -= frame.cost();
    }
  }

  private void advance() {
    while (!ended && !turns.isEmpty() && turns.element().commit().isDone()) {
      answer(turns.remove());
    }
    if (ended || decoding) {
      return;
    }
    if (decoder != null && !inbox.isEmpty()) {
      decode(decoder);
    } else if (outcome != null && inbox.isEmpty() && turns.isEmpty()) {
      // Until it has signed in, a call learns nothing but that it failed.
      if (decoder != null || outcome.status() != GrpcStatus.OK) {
        end(outcome);
      }
    }
  }

  private void answer(MessageDecoder.Batch turn) {
    Throwable failure = turn.commit().handle((done, thrown) -> thrown).join();
    if (failure == null) {
      turn.replies().forEach(responder::send);
    } else {
      end(outcomeOf(Refusal.from(failure)));
    }
  }

  private void decode(MessageDecoder ready) {
    decoding = true;
    site.worker()
        .executeBlocking(
            () -> {
              MessageDecoder.Batch turn = ready.take(inbox);
              connection.later(() -> onDecoded(turn));
              ready.awaitIfBudgetIsSpent(turn);
              return turn;
            },
            false)
        .onFailure(failure -> connection.later(() -> end(outcomeOf(Refusal.from(failure)))));
  }

  private void onDecoded(MessageDecoder.Batch turn) {
    decoding = false;
    waitingBytes -= turn.cost();
    if (turn.refusal() != null) {
      outcome = outcomeOf(turn.refusal());
      discardInput();
    }
    turns.add(turn);
    if (!turn.commit().isDone()) {
      Future.fromCompletionStage(turn.commit()).onComplete(done -> connection.later(this::advance));
    }
    advance();
  }

  private void end(CallStatus last) {
    if (ended) {
      return;
    }
    ended = true;
    outcome = last;
    discardInput();
    if (last.status() != GrpcStatus.OK) {
      site.ingest().refusals().add(RefusalCounts.Outcome.REFUSED, 1);
    }
    if (last.retriable() && service.isStreaming() && site.ingest().isTaking()) {
      // A Zerobus SDK reopens a failed stream at once, and would spin while the queue is full.
      connection.after(CallStatus.RETRY_DELAY, () -> responder.end(last));
    } else {
      responder.end(last);
    }
  }

  private CallStatus outcomeOf(Refusal why) {
    return new CallStatus(service.statusOf(why.kind()), why.reason(), why.kind().isRetriable());
  }
}
