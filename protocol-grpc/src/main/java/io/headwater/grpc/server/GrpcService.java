package io.headwater.grpc.server;

import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.text.Sizes;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A protocol on the gRPC listener. It reads its messages, and the listener does all the rest. */
public interface GrpcService {
  /** A call's turn on the worker ends at this size, so that other calls get theirs. */
  int TURN_BYTES = 256 * Sizes.KB;

  /** What is left of a message that gives too many records for one turn. */
  enum Remainder {
    NONE,
    /** Other calls may have their turns first. */
    MAY_WAIT,
    /** Its memory is not accounted for, so it must be finished before another call adds its own. */
    KEEPS_WORKER
  }

  /** Reads the messages of one call. One worker thread at a time uses it. */
  interface CallHandler {
    /**
     * Adds a message's records to an intake that may hold those of earlier messages. A refusal,
     * thrown or returned, ends the call once the earlier messages are answered.
     *
     * @return the refusal if the intake refused it, and else null
     * @throws Refusal if the service itself refuses it
     */
    @Nullable Refusal add(byte[] message, Intake intake) throws Refusal, ProtoView.Malformed;

    default Remainder remainder() {
      return Remainder.NONE;
    }

    /** Adds a turn's worth of the {@link #remainder}, and is otherwise like {@link #add}. */
    default @Nullable Refusal addMore(Intake intake) throws Refusal {
      return null;
    }

    /** Frees the {@link #remainder} of a call that reads no more. */
    default void dropRemainder() {}

    /** The bytes that the last {@link #add} decompressed or wrote. */
    default long expandedBytes() {
      return 0;
    }

    /**
     * The replies to send once the messages added since the last call are durable. If there are
     * none, the intake of those messages is not committed.
     */
    List<byte[]> takeReplies();

    /**
     * The message that tells the client that its call ends within this time; or null for none. The
     * event loop calls this, perhaps during an {@link #add}.
     */
    default byte @Nullable [] closeSignal(Duration left, byte @Nullable [] lastReply) {
      return null;
    }

    /** The event loop calls this when the call is over, perhaps during an {@link #add}. */
    default void close() {}
  }

  /** The paths of its methods, such as {@code /package.Service/Method}. */
  List<String> methods();

  /** Why the service lacks a method that its clients may call; null for any other method. */
  default @Nullable String whyUnsupported(String method) {
    return null;
  }

  /** Whether its calls are long streams, whose clients wait for the response headers. */
  boolean isStreaming();

  /**
   * Begins a call that has signed in. Must not block.
   *
   * @param table the table header, or empty
   * @param client the client's name, or empty if it is anonymous
   */
  CallHandler open(String method, String table, String client);

  GrpcStatus statusOf(Refusal.Kind kind);
}
