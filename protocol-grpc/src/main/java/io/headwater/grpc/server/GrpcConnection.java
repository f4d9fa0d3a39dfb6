package io.headwater.grpc.server;

import io.headwater.core.auth.Credential;
import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.ByteBudget;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.source.Listener;
import io.headwater.core.text.Text;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.http2.Http2ConnectionAdapter;
import io.netty.handler.codec.http2.Http2FrameAdapter;
import io.netty.handler.codec.http2.Http2Headers;
import io.netty.handler.codec.http2.Http2Stream;
import io.vertx.core.Future;
import io.vertx.core.internal.net.NetSocketInternal;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.regex.Pattern;

/**
 * One HTTP/2 connection. Its calls share one account in the budget, because they share one
 * flow-control window: a paused call could otherwise starve the one that may overdraw.
 */
final class GrpcConnection {
  static final int MAX_CALLS = 128;
  static final Duration GRACE = Listener.STOP_TIMEOUT.multipliedBy(2).dividedBy(3);

  private static final Pattern GRPC_TYPE = Pattern.compile("application/grpc(\\+proto)?(;.*)?");

  private final GrpcContext site;
  private final NetSocketInternal socket;
  private final Sender sender;
  private final AdmittedSocket visit;
  private final Http2Handler http2;
  private final ChannelHandlerContext channel;
  private final ByteBudget.Account account;
  private final Map<Integer, GrpcCall> calls = new HashMap<>();
  private final long openedNanos = System.nanoTime();
  private String lastClient = "";
  private int lastOpened;
  private boolean signedIn;
  private boolean closing;

  GrpcConnection(GrpcContext site, NetSocketInternal socket, AdmittedSocket visit) {
    this.site = site;
    this.socket = socket;
    this.sender = new Sender(Protocol.GRPC, visit.address()).at(visit.address());
    this.visit = visit;
    this.http2 =
        Http2Handler.of(
            new Frames(),
            reason -> {
              if (!visit.isRefused()) {
                refused(reason);
              }
            });
    http2.connection().addListener(new Closings());
    ChannelHandlerContext last = socket.channelHandlerContext();
    this.channel = last.pipeline().addBefore(last.name(), "http2", http2).context(http2);
    this.account = site.ingest().budget().open(() -> later(() -> {}));
    http2.flush(channel);
  }

  Sender sender() {
    return sender;
  }

  /** Runs a step on the event loop, and then settles the account and sends what was written. */
  void later(Runnable step) {
    try {
      channel.executor().execute(() -> run(step));
    } catch (RejectedExecutionException stopped) {
      account.close();
    }
  }

  void after(Duration delay, Runnable step) {
    site.context().owner().setTimer(delay.toMillis(), timer -> run(step));
  }

  void checkDeadlines(long nowNanos) {
    if (!signedIn && nowNanos - openedNanos > site.ingest().limits().connectTimeout().toNanos()) {
      http2.refuseIfUnfinished("its HTTP/2 preface or a call's headers did not come whole in time");
      close();
    } else if (!calls.isEmpty()) {
      run(() -> List.copyOf(calls.values()).forEach(call -> call.checkDeadline(nowNanos)));
    }
  }

  void stop() {
    run(() -> List.copyOf(calls.values()).forEach(call -> call.stop(GRACE)));
    close();
  }

  void onClosed() {
    account.close();
  }

  /** Says GOAWAY, and closes when the calls have ended or the grace has passed. */
  private void close() {
    if (visit.isHandshaking()) {
      visit.abort();
    } else if (!closing) {
      closing = true;
      try {
        http2.close(channel, channel.newPromise());
      } catch (Exception e) {
        socket.close();
      }
    }
  }

  private void run(Runnable step) {
    step.run();
    settle();
    http2.flush(channel);
  }

  private void settle() {
    long held = 0;
    for (GrpcCall call : calls.values()) {
      held += call.heldBytes();
    }
    boolean hasRoom = account.hold(held);
    List.copyOf(calls.values()).forEach(call -> call.giveCredit(hasRoom));
  }

  private void open(int streamId, Http2Headers headers) {
    ReplyWriter responder =
        new ReplyWriter(http2, channel, http2.connection().stream(streamId), () -> later(() -> {}));
    String method = String.valueOf(headers.path());
    String encoding = headers.get("grpc-encoding", "identity").toString();
    GrpcService service =
        site.services().stream().filter(each -> each.serves(method)).findFirst().orElse(null);
    Credential credential =
        Credential.ofAuthorization(Objects.toString(headers.get("authorization"), null));
    if (headers.contains("origin")) {
      responder.endWithHttpStatus(
          "403", refusal(credential, GrpcStatus.PERMISSION_DENIED, "web pages may not write here"));
    } else if (!"POST".contentEquals(headers.get(":method", ""))
        || !GRPC_TYPE.matcher(headers.get("content-type", "")).matches()) {
      responder.endWithHttpStatus(
          "415",
          refusal(
              credential,
              GrpcStatus.INVALID_ARGUMENT,
              "this listener takes only application/grpc"));
    } else if (service == null) {
      responder.end(refusal(credential, GrpcStatus.UNIMPLEMENTED, whyNot(method)));
    } else if (!encoding.equals("identity") && !encoding.equals("gzip")) {
      responder.end(
          refusal(
              credential,
              GrpcStatus.UNIMPLEMENTED,
              "compress with gzip, not " + Text.quote(encoding)));
    } else {
      GrpcCall call = new GrpcCall(site, this, service, responder, encoding.equals("gzip"));
      calls.put(streamId, call);
      signIn(call, credential, service.open(method, table(headers)));
    }
  }

  private void signIn(GrpcCall call, Credential credential, GrpcService.CallHandler conversation) {
    CompletableFuture<Principal> signingIn =
        site.listenerPort().authenticator().signIn(credential, visit.session(), sender.device());
    if (signingIn.isDone() && !signingIn.isCompletedExceptionally()) {
      // At once, or the data that came in the same read would count as a stranger's.
      visit.setSignedIn(true);
    }
    Future.fromCompletionStage(signingIn)
        .onSuccess(
            principal ->
                later(
                    () -> {
                      signedIn = true;
                      lastClient = principal.name();
                      visit.setSignedIn(true);
                      call.signedIn(principal, conversation);
                    }))
        .onFailure(
            failure -> {
              Refusal why = Refusal.from(failure);
              site.ingest()
                  .devices()
                  .refused(
                      sender,
                      site.listenerPort().authenticator().clientNamedBy(credential),
                      why.reason());
              later(() -> call.endAtOnce(why));
            });
  }

  private static String table(Http2Headers headers) {
    return Message.TABLE_HEADERS.stream()
        .map(name -> headers.get(name.toLowerCase(Locale.ROOT), "").toString().strip())
        .filter(name -> !name.isEmpty())
        .findFirst()
        .orElse("");
  }

  private String whyNot(String method) {
    return site.services().stream()
        .map(service -> service.whyUnsupported(method))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse("the gateway has no method " + Text.quote(method));
  }

  private void refused(String reason) {
    site.refused(sender.signedInAs(lastClient), "", reason);
  }

  private CallStatus refusal(Credential credential, GrpcStatus status, String reason) {
    site.refused(sender, site.listenerPort().authenticator().clientNamedBy(credential), reason);
    return new CallStatus(status, reason, false);
  }

  private void receive(GrpcCall call, ByteBuf data) {
    long halfReceived = 0;
    call.onData(data);
    for (GrpcCall each : calls.values()) {
      halfReceived += each.halfReceivedBytes();
    }
    // A connection that overdraws the budget may finish one message of the largest size, not many.
    if (halfReceived > site.ingest().limits().requestBytes() + (long) Deframer.PREFIX_BYTES
        || site.isSwamped()) {
      call.abort(Refusal.Kind.UNAVAILABLE, "the gateway is busy");
    }
  }

  private final class Frames extends Http2FrameAdapter {
    @Override
    public void onHeadersRead(
        ChannelHandlerContext context,
        int streamId,
        Http2Headers headers,
        int dependency,
        short weight,
        boolean exclusive,
        int padding,
        boolean endOfStream) {
      if (streamId > lastOpened) {
        lastOpened = streamId;
        open(streamId, headers);
      }
      GrpcCall call = calls.get(streamId);
      if (call != null && endOfStream) {
        call.onEnd();
      }
    }

    @Override
    public int onDataRead(
        ChannelHandlerContext context, int streamId, ByteBuf data, int padding, boolean last) {
      GrpcCall call = calls.get(streamId);
      if (call == null) {
        return data.readableBytes() + padding;
      }
      call.owe(data.readableBytes());
      receive(call, data);
      if (last) {
        call.onEnd();
      }
      settle();
      return padding;
    }
  }

  private final class Closings extends Http2ConnectionAdapter {
    @Override
    public void onStreamClosed(Http2Stream stream) {
      GrpcCall call = calls.remove(stream.id());
      if (call != null) {
        call.onClosed();
        later(() -> {});
      }
    }
  }
}
