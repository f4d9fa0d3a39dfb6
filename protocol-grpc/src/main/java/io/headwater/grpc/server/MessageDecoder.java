package io.headwater.grpc.server;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.text.Sizes;
import io.headwater.grpc.server.GrpcService.CallHandler;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns a call's waiting messages into one commit, on the worker thread. */
record MessageDecoder(Ingest ingest, Sender sender, Principal principal, CallHandler handler) {
  private static final Logger LOG = LoggerFactory.getLogger(MessageDecoder.class);

  /** A batch ends at this size, so that other calls get the worker. */
  private static final int BATCH_BYTES = 256 * Sizes.KB;

  /**
   * The messages that the worker took at once, as one commit.
   *
   * @param cost the memory that they took in the inbox
   * @param replies to send once the commit has succeeded
   * @param refusal why the call ends after them, if it does
   */
  record Batch(
      long cost, CompletableFuture<?> commit, List<byte[]> replies, @Nullable Refusal refusal) {}

  Batch take(Queue<ReceivedMessage> inbox) {
    Intake intake = ingest.begin(sender, principal);
    long cost = 0;
    long unpacked = 0;
    Refusal refusal = null;
    try {
      while (refusal == null && cost + unpacked + intake.bytes() < BATCH_BYTES) {
        ReceivedMessage received = inbox.poll();
        if (received == null) {
          break;
        }
        cost += received.cost();
        byte[] message = received.unpack(ingest.limits().requestBytes());
        unpacked += received.gzip() ? message.length : 0;
        refusal = handler.add(message, intake);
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
      return new Batch(cost, CompletableFuture.failedFuture(bug), List.of(), Refusal.from(bug));
    }
    List<byte[]> replies = handler.takeReplies();
    CompletableFuture<?> commit =
        replies.isEmpty() ? CompletableFuture.completedFuture(0) : intake.commit();
    return new Batch(cost, commit, replies, refusal);
  }
}
