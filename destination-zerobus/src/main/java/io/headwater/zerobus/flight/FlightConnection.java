package io.headwater.zerobus.flight;

import io.headwater.core.arrow.FlightData;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.flight.FlightFailure.Reason;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Timer;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP/2 connection and the calls that share it.
 *
 * <p>Resetting a call drops what Netty holds of it, but what the socket holds is still sent, and
 * only aborting the connection stops that. So messages are numbered as they are written. An ack for
 * one shows that the earlier ones, of any call, are out of the socket.
 */
final class FlightConnection {
  private static final ServiceMethod<Buffer, Buffer> DO_PUT =
      ServiceMethod.client(
          ServiceName.create(FlightData.SERVICE),
          FlightData.METHOD,
          GrpcMessageEncoder.IDENTITY,
          GrpcMessageDecoder.IDENTITY);

  /** About how many bytes a new connection costs, with its streams. */
  private static final int RECONNECT_BYTES = 8 * Sizes.KB;

  /** The bytes of a call's token and schema, which it sends again on a new connection. */
  private static final int REOPEN_BYTES = 2 * Sizes.KB;

  /** How much more a resent byte counts, since a row that is sent again may arrive twice. */
  private static final int RESEND_WEIGHT = 4;

  private static final int PING_BYTES = 8;

  private final Vertx vertx;
  private final HttpClientConnection http;
  private final GrpcClient grpc;
  private final Channel socket;
  private final FlightSettings settings;
  private final long pingTimeoutNanos;
  private final Consumer<FlightConnection> onClosed;
  private final Set<FlightCall> calls = new HashSet<>();
  private long heardNanos = System.nanoTime();
  private long lastWritten;
  private long lastReceived;
  private @Nullable Promise<Void> ping;
  private long unusedTimer = -1;
  private boolean isEnding;
  private boolean isClosed;

  FlightConnection(
      Vertx vertx,
      HttpClientConnection http,
      Channel socket,
      FlightSettings settings,
      long connectNanos,
      Consumer<FlightConnection> onClosed) {
    this.vertx = vertx;
    this.http = http;
    this.grpc = GrpcClient.client(vertx, http);
    this.socket = socket;
    this.settings = settings;
    this.pingTimeoutNanos = settings.pingTimeoutNanos(connectNanos);
    this.onClosed = onClosed;
    http.goAwayHandler(goAway -> retire());
    http.exceptionHandler(cause -> abort(new FlightFailure(Reason.CONNECTION_LOST, cause)));
    http.closeHandler(
        closed -> end(new FlightFailure(Reason.CONNECTION_LOST, "the connection was closed")));
    closeIfUnused();
  }

  boolean takesCalls() {
    return !isClosed && !isEnding && !isFull();
  }

  boolean isFull() {
    return calls.size() >= Math.max(1, http.maxActiveStreams());
  }

  /**
   * Completes when the connection may be written to, or is closed. A NAT may have dropped an idle
   * connection, so that is pinged first: rows that went ahead of the answer might be lost, or be
   * sent twice.
   */
  Future<Void> check() {
    if (ping != null) {
      return ping.future();
    }
    if (isClosed || isWaiting() || System.nanoTime() - heardNanos < settings.patienceNanos()) {
      return Future.succeededFuture();
    }
    Promise<Void> answered = Promise.promise();
    ping = answered;
    Timer deadline = replyDeadline();
    deadline.onSuccess(late -> abort(silence()));
    answered.future().onComplete(either -> deadline.cancel());
    http.ping(Buffer.buffer(new byte[PING_BYTES])).onSuccess(pong -> heard(0));
    return answered.future();
  }

  /** Aborts the connection after a stream's timeout, unless other streams still get replies. */
  void suspect() {
    if (isWaiting() && System.nanoTime() - heardNanos >= 2 * settings.patienceNanos()) {
      abort(silence());
    }
  }

  Future<GrpcClientRequest<Buffer, Buffer>> request(FlightCall call) {
    if (isClosed) {
      return Future.failedFuture("the connection was closed");
    }
    calls.add(call);
    vertx.cancelTimer(unusedTimer);
    return grpc.request(DO_PUT);
  }

  /** The number of a message that is being written. */
  long nextNumber() {
    return ++lastWritten;
  }

  /** Notes an answer from the server, which has received the message of this number unless 0. */
  void heard(long number) {
    heardNanos = System.nanoTime();
    lastReceived = Math.max(lastReceived, number);
    endPing();
  }

  /**
   * Takes out a call that has ended, and stops the bytes that it may have left in the socket. If
   * the server ended it, they have probably arrived, so the cost to other calls counts.
   */
  void release(FlightCall call, boolean isGivenUp) {
    if (!calls.remove(call)) {
      return;
    }
    long others = calls.stream().mapToLong(other -> other.bytesAfter(0)).sum();
    long costToOthers = RESEND_WEIGHT * others + (long) REOPEN_BYTES * calls.size();
    if (call.bytesAfter(lastReceived) > RECONNECT_BYTES + (isGivenUp ? 0 : costToOthers)) {
      abort(new FlightFailure(Reason.DISPLACED, "the connection was dropped with another stream"));
    } else {
      closeIfUnused();
    }
  }

  private void retire() {
    isEnding = true;
    closeIfUnused();
  }

  private void closeIfUnused() {
    if (calls.isEmpty() && isEnding) {
      http.close();
    } else if (calls.isEmpty()) {
      unusedTimer = vertx.setTimer(settings.keepUnusedMillis(), due -> retire());
    }
  }

  /** A timer that fires when an answer that costs the server no work is overdue. */
  Timer replyDeadline() {
    return vertx.timer(Math.max(1, pingTimeoutNanos / 1_000_000), TimeUnit.MILLISECONDS);
  }

  void close() {
    FlightFailure closed = new FlightFailure(Reason.CLOSED, "the client was closed");
    if (isWaiting()) {
      abort(closed);
    } else {
      end(closed);
    }
  }

  /**
   * Resets a call after the present task. The socket may be closing, and a write that fails on it
   * ends the next call from inside that write, until a hundred calls have overflowed the stack.
   */
  void reset(GrpcClientRequest<Buffer, Buffer> request) {
    vertx.runOnContext(
        later -> {
          if (!isClosed) {
            request.cancel();
          }
        });
  }

  private boolean isWaiting() {
    return calls.stream().anyMatch(call -> !call.isDrained());
  }

  /** Ends the calls and then the socket, or failing writes would give the calls another reason. */
  private void abort(FlightFailure why) {
    end(why);
    CountingChannelFactory.abort(socket);
  }

  private void end(FlightFailure why) {
    if (isClosed) {
      return;
    }
    isClosed = true;
    vertx.cancelTimer(unusedTimer);
    onClosed.accept(this);
    List<FlightCall> ended = List.copyOf(calls);
    calls.clear();
    ended.forEach(call -> call.fail(why));
    endPing();
  }

  private void endPing() {
    Promise<Void> answered = ping;
    ping = null;
    if (answered != null) {
      answered.complete();
    }
  }

  private static FlightFailure silence() {
    return new FlightFailure(Reason.CONNECTION_LOST, "the connection does not answer");
  }
}
