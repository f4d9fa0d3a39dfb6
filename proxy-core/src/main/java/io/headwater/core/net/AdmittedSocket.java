package io.headwater.core.net;

import io.headwater.core.text.Text;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import java.util.function.Consumer;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * An accepted socket that is being served, with its TLS. Its event loop owns it.
 *
 * <p>TLS is added here because Vert.x's own shows a socket only after its handshake, too late to
 * count or bound it.
 */
public final class AdmittedSocket {
  /** The type and the major version of the first TLS record. */
  private static final int TLS_HANDSHAKE = 0x1603;

  private final Channel channel;
  private final String address;
  private final @Nullable SslHandler tls;
  private PreAuthMemory.@Nullable Account preAuth;
  private boolean isSignedIn;
  private boolean isRefused;

  /** With null {@code handshakes}, the socket is plain text. */
  public AdmittedSocket(Channel channel, @Nullable TlsHandshakes handshakes) {
    this.channel = channel;
    this.address = Channels.peerAddress(channel);
    this.tls = handshakes == null ? null : handshakes.handlerFor(channel);
    if (tls != null) {
      channel.pipeline().addFirst(tls);
    }
  }

  public Channel channel() {
    return channel;
  }

  public String address() {
    return address;
  }

  /** The TLS session, or null with no TLS. It is complete once the first bytes come through. */
  public @Nullable SSLSession session() {
    return tls == null ? null : tls.engine().getSession();
  }

  /** Whether the TLS handshake is unfinished, so that no data can pass in either direction. */
  public boolean isHandshaking() {
    return tls != null && !tls.handshakeFuture().isDone();
  }

  /** Whether admission closed the socket and reported why, so that no hang-up is reported. */
  public boolean isRefused() {
    return isRefused;
  }

  /** Once signed in, input counts against the byte budget and not the pre-auth memory. */
  public void setSignedIn(boolean signedIn) {
    isSignedIn = signedIn;
    if (preAuth != null) {
      preAuth.hold(0);
    }
  }

  /** Tells the peer that nothing more will come, and goes on reading. */
  public void endOutput() {
    if (tls == null) {
      halfClose();
    } else {
      tls.closeOutbound().addListener(sent -> halfClose());
    }
  }

  /** Ends TLS and closes. Vert.x's own close would wait for a peer that does not read. */
  public void close() {
    if (channel.isOpen()) {
      channel.pipeline().lastContext().close().addListener(closed -> {});
    }
  }

  /** Closes at once, and sends nothing more. */
  public void abort() {
    Channels.abort(channel);
  }

  /** Charges input before the sign-in to {@code memory}, and reports a mismatch over TLS. */
  public void guardUntilSignIn(PreAuthMemory memory, Consumer<String> report) {
    PreAuthGuard guard = new PreAuthGuard(memory, report);
    preAuth = guard.account;
    channel.closeFuture().addListener(closed -> guard.account.close());
    if (tls != null) {
      tls.handshakeFuture().addListener(done -> guard.onHandshakeEnd(done.cause()));
    }
    channel.pipeline().addFirst(guard);
  }

  private void halfClose() {
    ((DuplexChannel) channel).shutdownOutput().addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
  }

  private static String explain(Throwable failure) {
    if (failure instanceof NotSslRecordException) {
      // That exception's message is a dump of what was sent, which may hold a secret.
      return "it sent plain text, and this listener needs TLS";
    }
    if (failure instanceof SSLException) {
      return "the TLS handshake failed: " + Text.printable(String.valueOf(failure.getMessage()));
    }
    return "the TLS handshake was not finished: the sender stalled or hung up, as some do that do"
        + " not trust the gateway's certificate";
  }

  /** Sees the socket's raw bytes, ahead of the TLS handler. */
  private final class PreAuthGuard extends ChannelInboundHandlerAdapter {
    private final PreAuthMemory.Account account;
    private final Consumer<String> report;
    private boolean hasSpoken;

    PreAuthGuard(PreAuthMemory memory, Consumer<String> report) {
      this.account = memory.open(() -> refuse("too many connections are slow to sign in"));
      this.report = report;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf input = (ByteBuf) message;
      int arrived = input.readableBytes();
      boolean beginsTls =
          !hasSpoken && arrived >= 2 && input.getShort(input.readerIndex()) == TLS_HANDSHAKE;
      hasSpoken |= arrived > 0;
      if (beginsTls && tls == null) {
        input.release();
        refuse("it began a TLS handshake, and this listener is plain text");
        return;
      }
      context.fireChannelRead(message);
      if (!isSignedIn) {
        account.add(arrived);
      }
    }

    /** Reports a failed handshake, except from a probe that connects and sends nothing. */
    void onHandshakeEnd(@Nullable Throwable failure) {
      if (failure != null && hasSpoken && !isRefused) {
        report.accept(explain(failure));
      }
    }

    private void refuse(String reason) {
      isRefused = true;
      report.accept(reason);
      abort();
    }
  }
}
