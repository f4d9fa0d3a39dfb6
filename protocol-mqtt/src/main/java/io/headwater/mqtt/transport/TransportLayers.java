package io.headwater.mqtt.transport;

import io.headwater.core.net.Endpoint;
import io.headwater.core.net.TlsHandshakes;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.packet.CloseReason;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.socket.SocketChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The layers below one connection's packets: the socket, and TLS and WebSocket if it has them. This
 * handler stands before those layers, and keeps them from reading or closing the socket on their
 * own.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails also ends its input.
public final class TransportLayers extends ChannelDuplexHandler {
  /** Roughly what an engine holds in the middle of a handshake, apart from the peer's messages. */
  private static final int TLS_HANDSHAKE_BYTES = 10 * Sizes.KB;

  /** The longest TLS handshake message that Java takes, which also bounds the upgrade request. */
  private static final int MAX_PARSED_BYTES = 32 * Sizes.KB;

  private final SocketChannel channel;
  private @Nullable MqttTlsHandler tls;
  private @Nullable WebSocketFrames frames;
  private long receivedBytes;
  private boolean outputEnded;

  public TransportLayers(SocketChannel channel) {
    this.channel = channel;
  }

  public SocketChannel channel() {
    return channel;
  }

  /** Adds TLS, which calls {@code end} when it is over. */
  public void addTls(TlsHandshakes handshakes, Consumer<CloseReason> end) {
    tls =
        new MqttTlsHandler(
            handshakes.newEngine(channel.alloc()), TlsHandshakes.executorFor(channel), end);
    channel.pipeline().addLast(tls);
  }

  /** Adds WebSocket, above any TLS. It calls {@code end} when it is over. */
  public void addWebSocket(Endpoint endpoint, int maxFrameBytes, Consumer<CloseReason> end) {
    frames = new WebSocketFrames(maxFrameBytes, end);
    WebSocketUpgrade.addTo(channel.pipeline(), endpoint, end);
    channel.pipeline().addLast(frames);
  }

  /** The bytes of an unfinished TLS record. */
  public long heldBytes() {
    return tls == null ? 0 : tls.heldBytes();
  }

  /** An estimate of what the layers hold before the sender has signed in. */
  public long handshakeBytes() {
    long parsed = tls == null && frames == null ? 0 : Math.min(receivedBytes, MAX_PARSED_BYTES);
    return tls == null ? parsed : TLS_HANDSHAKE_BYTES + Math.max(parsed, tls.heldBytes());
  }

  public boolean hasReceived() {
    return receivedBytes > 0;
  }

  /** Names the layer that the sender has begun to set up and not finished, or gives null. */
  public @Nullable String unfinishedLayer() {
    if (tls != null && !tls.handshakeFuture().isSuccess()) {
      return hasReceived() ? "the TLS handshake" : null;
    }
    WebSocketUpgrade.Start start = channel.pipeline().get(WebSocketUpgrade.Start.class);
    return start != null && start.isSeen() ? "the WebSocket upgrade" : null;
  }

  /** Sends what was written and then the end of each layer. The socket can still be read. */
  public void endOutput() {
    endLayers();
    context().writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(sent -> channel.shutdownOutput());
  }

  public void closeSocket() {
    if (channel.isOpen()) {
      endLayers();
      context().close();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf input = (ByteBuf) message;
    receivedBytes += input.readableBytes();
    if (tls == null && frames == null) {
      context.fireChannelRead(message);
      return;
    }
    try {
      if (!outputEnded && (tls == null || !tls.isOver())) {
        // Copy for TLS, which would keep a whole pooled buffer for the sake of a few bytes in it.
        context.fireChannelRead(tls == null ? input.retain() : Unpooled.copiedBuffer(input));
      }
    } finally {
      input.release();
    }
  }

  @Override
  public void read(ChannelHandlerContext context) {
    if (channel.config().isAutoRead()) {
      context.read();
    }
  }

  /** Keeps TLS from closing after a failure. The gate closes once the peer could read the alert. */
  @Override
  public void close(ChannelHandlerContext context, ChannelPromise promise) {
    channel.closeFuture().addListener(closed -> promise.trySuccess());
    if (tls != null) {
      tls.fail();
    }
  }

  private void endLayers() {
    if (outputEnded) {
      return;
    }
    outputEnded = true;
    if (frames != null) {
      frames.sendClose(channel.pipeline().context(frames));
    }
    if (tls != null) {
      tls.sendClose();
    }
  }

  private ChannelHandlerContext context() {
    return channel.pipeline().context(this);
  }
}
