package io.headwater.zerobus.flight;

import io.headwater.core.egress.SocketCounter;
import io.headwater.core.uplink.UplinkMeter;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import jdk.net.ExtendedSocketOptions;
import org.jspecify.annotations.Nullable;

/**
 * Makes sockets that report their bytes and can be aborted. Vert.x itself counts only above TLS,
 * and its close lets the kernel go on sending. For the event loop alone.
 */
final class CountingChannelFactory implements ChannelFactory<Channel> {
  /** NATs forget a connection after four or five minutes, and a probe costs less than a new one. */
  private static final int KEEPALIVE_SECONDS = 180;

  private final UplinkMeter meter;

  /** The sockets whose handshakes are under way. */
  private final Set<Channel> unclaimed = new HashSet<>();

  CountingChannelFactory(UplinkMeter meter) {
    this.meter = meter;
  }

  /** The socket of a connection that has just been made, or null if it is closed already. */
  @Nullable Channel claim(int localPort) {
    for (Channel socket : unclaimed) {
      if (socket.localAddress() instanceof InetSocketAddress local
          && local.getPort() == localPort) {
        unclaimed.remove(socket);
        return socket;
      }
    }
    return null;
  }

  void abortUnclaimed() {
    List.copyOf(unclaimed).forEach(CountingChannelFactory::abort);
  }

  /** Closes with a reset, past TLS and HTTP/2, so that what is buffered is never sent. */
  static void abort(Channel socket) {
    ChannelHandlerContext first = socket.pipeline().firstContext();
    if (socket.isOpen() && first != null) {
      socket.config().setOption(ChannelOption.SO_LINGER, 0);
      first.close().addListener(closed -> {});
    }
  }

  @Override
  public Channel newChannel() {
    return new CountedSocket();
  }

  private final class CountedSocket extends NioSocketChannel {
    /** Adds the counter here, so that it comes before the handlers for TLS and a proxy. */
    @Override
    protected boolean doConnect(SocketAddress remote, SocketAddress local) throws Exception {
      config().setOption(ChannelOption.SO_KEEPALIVE, true);
      config()
          .setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), KEEPALIVE_SECONDS);
      pipeline().addFirst(new Counter());
      unclaimed.add(this);
      return super.doConnect(remote, local);
    }

    @Override
    protected void doClose() throws Exception {
      unclaimed.remove(this);
      super.doClose();
    }
  }

  private final class Counter extends SocketCounter {
    Counter() {
      super(meter);
    }

    /** Adds a new counter, since Vert.x clears the pipeline when it hands a socket over to HTTP. */
    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
      if (context.channel().isOpen()) {
        context.pipeline().addFirst(new Counter());
      }
    }
  }
}
