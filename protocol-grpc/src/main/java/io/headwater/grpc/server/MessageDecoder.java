package io.headwater.grpc.server;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.grpc.server.GrpcService.CallHandler;
import io.headwater.grpc.server.GrpcService.Remainder;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a call's waiting messages into one commit, on the worker thread. */
final class MessageDecoder {
  private static final Logger LOG = LoggerFactory.getLogger(MessageDecoder.class);

  private final Ingest ingest;
  private final Sender sender;
  private final Principal principal;
  private final CallHandler handler;

  /** The cost of the message that has a remainder. It stays charged until its last record. */
  private long remainderCost;

  private volatile boolean isStopped;

  /**
   * The messages that the worker took at once, as one commit.
   *
   * @param cost the memory that they took in the inbox
   * @param replies to send once the commit has succeeded
   * @param refusal why the call ends after them, if it does
   * @param remainder what is left of the last of them
   */
  record Batch(
      long cost,
      CompletableFuture<?> commit,
      List<byte[]> replies,
      @Nullable Refusal refusal,
      Remainder remainder) {}

  MessageDecoder(Ingest ingest, Sender sender, Principal principal, CallHandler handler) {
    this.ingest = ingest;
    this.sender = sender;
    this.principal = principal;
    this.handler = handler;
  }

  CallHandler handler() {
    return handler;
  }

  /** Has the next {@link #take} drop a message's remainder. Any thread may call it. */
  void stop() {
    isStopped = true;
  }

  Batch take(Queue<ReceivedMessage> inbox) {
    Intake intake = ingest.begin(sender, principal);
    boolean resumes = remainderCost > 0;
    long cost = remainderCost;
    long lastCost = remainderCost;
    long expanded = 0;
    Refusal refusal = null;
    remainderCost = 0;
    try {
      if (resumes && !isStopped) {
        refusal = handler.addMore(intake);
      }
      // A turn that resumes a message begins no other, so a call that kept the worker gives it up.
      while (!resumes
          && refusal == null
          && handler.remainder() == Remainder.NONE
          && cost + expanded + intake.bytes() < GrpcService.TURN_BYTES) {
        ReceivedMessage received = inbox.poll();
        if (received == null) {
          break;
        }
        lastCost = received.cost();
        cost += lastCost;
        byte[] message = received.unpack(ingest.limits().requestBytes());
        refusal = handler.add(message, intake);
        expanded += (received.gzip() ? message.length : 0) + handler.expandedBytes();
      }
    } catch (Refusal why) {
      intake.noteRefusal(why.reason());
      refusal = why;
    } catch (ProtoView.Malformed e) {
      refusal = e.refusal();
      intake.noteRefusal(refusal.reason());
    } catch (RuntimeException bug) {
      LOG.debug("A gRPC message could not be decoded", bug);
      intake.noteRefusal(Refusal.from(bug).reason());
      handler.dropRemainder();
      CompletableFuture<?> failed = CompletableFuture.failedFuture(bug);
      return new Batch(cost, failed, List.of(), Refusal.from(bug), Remainder.NONE);
    }
    if (refusal != null || isStopped) {
      handler.dropRemainder();
    }
    Remainder remainder = handler.remainder();
    remainderCost = remainder == Remainder.NONE ? 0 : lastCost;
    List<byte[]> replies = handler.takeReplies();
    CompletableFuture<?> commit =
        replies.isEmpty() ? CompletableFuture.completedFuture(0) : intake.commit();
    return new Batch(cost - remainderCost, commit, replies, refusal, remainder);
  }
}
