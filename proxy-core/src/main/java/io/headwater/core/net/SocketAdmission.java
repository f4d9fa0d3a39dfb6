package io.headwater.core.net;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import java.util.LinkedHashSet;
import java.util.Set;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/**
 * What a listener does for a new socket before it speaks its protocol: a seat, TLS, and a bound on
 * the memory of senders that have not signed in. It belongs to the listener's event loop.
 *
 * <p>Vert.x's own TLS shows a socket only after its handshake, too late to count or bound it.
 */
public final class SocketAdmission {
  /** What all strangers together may have sent. Past it, the one that began first is closed. */
  private static final int MAX_STRANGER_BYTES = 8 * Sizes.MB;

  /** The type and the major version of the first TLS record. */
  private static final int TLS_HANDSHAKE = 0x1603;

  private final ListenerPort listenerPort;
  private final Protocol protocol;
  private final Ingest ingest;
  private final @Nullable TlsHandshakes handshakes;
  private final Set<AdmittedSocket> strangers = new LinkedHashSet<>();
  private long strangerBytes;

  public SocketAdmission(ListenerPort listenerPort, Protocol protocol, Ingest ingest) {
    this.listenerPort = listenerPort;
    this.protocol = protocol;
    this.ingest = ingest;
    Tls tls = listenerPort.endpoint().tls();
    this.handshakes =
        tls == null
            ? null
            : new TlsHandshakes(tls, ingest.limits().connectTimeout(), protocol == Protocol.GRPC);
  }

  /** Call it before the socket's first read. With no seat, it closes the socket and gives null. */
  public @Nullable AdmittedSocket admit(Channel channel, String address) {
    if (!listenerPort.limiter().tryAcquire(address)) {
      note(address, listenerPort.limiter().whyRefused(address));
      abort(channel);
      return null;
    }
    SslHandler tls = handshakes == null ? null : handshakes.handlerFor(channel);
    AdmittedSocket visit = new AdmittedSocket(channel, address, tls);
    channel.closeFuture().addListener(closed -> visit.leave());
    if (tls != null) {
      tls.handshakeFuture().addListener(done -> visit.onHandshakeEnd(done.cause()));
      channel.pipeline().addFirst(tls);
    }
    channel.pipeline().addFirst(visit.new Meter());
    return visit;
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

  private static void abort(Channel channel) {
    // Past every handler, since some of them linger.
    channel.pipeline().firstContext().close().addListener(closed -> {});
  }

  private void note(String address, String reason) {
    ingest.devices().refused(new Sender(protocol, address), reason);
  }

  /** One socket that has a seat. It begins as a stranger. */
  public final class AdmittedSocket {
    private final Channel channel;
    private final String address;
    private final @Nullable SslHandler tls;
    private boolean isStranger = true;
    private boolean hasSpoken;
    private boolean isRefused;
    private long bytes;

    private AdmittedSocket(Channel channel, String address, @Nullable SslHandler tls) {
      this.channel = channel;
      this.address = address;
      this.tls = tls;
    }

    public String address() {
      return address;
    }

    /** Null with no TLS. It is complete once the first bytes have come through. */
    public @Nullable SSLSession session() {
      return tls == null ? null : tls.engine().getSession();
    }

    /** Whether TLS has yet to let anything through, in either direction. */
    public boolean isHandshaking() {
      return tls != null && !tls.handshakeFuture().isDone();
    }

    /** Whether it was closed here, for a cause that is already listed. It did not hang up then. */
    public boolean isRefused() {
      return isRefused;
    }

    /** Closes the socket at once, with no farewell. */
    public void abort() {
      SocketAdmission.abort(channel);
    }

    /** Says whether what arrives from now on is a stranger's, or is charged to the budget. */
    public void setUnauthenticated(boolean stranger) {
      isStranger = stranger;
      if (bytes > 0) {
        strangers.remove(this);
        strangerBytes -= bytes;
        bytes = 0;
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

    private void halfClose() {
      ((DuplexChannel) channel)
          .shutdownOutput()
          .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }

    /** A probe that connects and sends nothing is no refusal. */
    private void onHandshakeEnd(@Nullable Throwable failure) {
      if (failure != null && hasSpoken && !isRefused) {
        note(address, explain(failure));
      }
    }

    private void turnAway(String reason) {
      isRefused = true;
      note(address, reason);
      abort();
    }

    private void leave() {
      setUnauthenticated(false);
      listenerPort.limiter().release(address);
    }

    private void charge(int arrived) {
      strangers.add(this);
      bytes += arrived;
      strangerBytes += arrived;
      while (strangerBytes > MAX_STRANGER_BYTES) {
        AdmittedSocket first = strangers.iterator().next();
        first.setUnauthenticated(false);
        first.turnAway("too many connections are slow to sign in");
      }
    }

    private final class Meter extends ChannelInboundHandlerAdapter {
      @Override
      public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf input = (ByteBuf) message;
        int arrived = input.readableBytes();
        boolean isFirst = !hasSpoken;
        hasSpoken |= arrived > 0;
        if (isFirst
            && tls == null
            && arrived >= 2
            && input.getShort(input.readerIndex()) == TLS_HANDSHAKE) {
          input.release();
          turnAway("it began a TLS handshake, and this listener is plain text");
          return;
        }
        context.fireChannelRead(message);
        if (isStranger && arrived > 0) {
          charge(arrived);
        }
      }
    }
  }
}
