package io.headwater.bigquery;

import io.headwater.core.egress.SocketCounter;
import io.headwater.core.uplink.UplinkMeter;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Makes gRPC's sockets, counts their bytes, and resets those that are dead. Thread-safe. */
final class MeteredChannelFactory implements ChannelFactory<Channel> {
  private final UplinkMeter meter;
  private final Map<SilenceTracker, ChannelHandlerContext> open = new ConcurrentHashMap<>();

  MeteredChannelFactory(UplinkMeter meter) {
    this.meter = meter;
  }

  @Override
  public Channel newChannel() {
    Channel socket = new NioSocketChannel();
    // gRPC closes a socket when no call needs it; the kernel must then drop its unsent bytes.
    socket.config().setOption(ChannelOption.SO_LINGER, 0);
    socket.pipeline().addFirst(new SilenceTracker());
    return socket;
  }

  /** Resets silent sockets, whose buffers would otherwise be sent when the link comes back. */
  void resetSilent(Duration silence) {
    long nowNanos = System.nanoTime();
    open.forEach(
        (watch, socket) -> {
          if (nowNanos - watch.heardNanos >= silence.toNanos()) {
            // Closing from this handler skips TLS and HTTP/2, which would wait to end cleanly.
            socket.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
          }
        });
  }

  private final class SilenceTracker extends SocketCounter {
    private volatile long heardNanos = System.nanoTime();

    SilenceTracker() {
      super(meter);
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
      open.put(this, context);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
      open.remove(this);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      heardNanos = System.nanoTime();
      super.channelRead(context, message);
    }
  }
}
