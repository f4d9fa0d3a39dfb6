package io.headwater.core.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.MaxMessagesRecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;

/**
 * Vert.x's usual transport, with a bound on the sockets that are accepted and not yet counted.
 *
 * <p>Vert.x accepts on one thread, and a listener counts on another. In a flood the first would run
 * ahead, and take every descriptor of the process. Here it waits for the listener after each batch,
 * while the flood stays in the kernel's backlog.
 */
final class PacedTransport extends CustomTransport {
  private final int batchSockets;

  PacedTransport(int batchSockets) {
    this.batchSockets = batchSockets;
  }

  @Override
  public ChannelFactory<? extends ServerChannel> serverChannelFactory(boolean domainSocket) {
    ChannelFactory<? extends ServerChannel> usual = super.serverChannelFactory(domainSocket);
    return () -> {
      ServerChannel server = usual.newChannel();
      MaxMessagesRecvByteBufAllocator accepts = server.config().getRecvByteBufAllocator();
      accepts.maxMessagesPerRead(Math.min(accepts.maxMessagesPerRead(), batchSockets));
      server.pipeline().addLast(new AcceptPacer());
      return server;
    };
  }

  private final class AcceptPacer extends ChannelInboundHandlerAdapter {
    private int accepted;

    @Override
    public void channelRead(ChannelHandlerContext context, Object socket) {
      context.fireChannelRead(socket);
      if (++accepted < batchSockets) {
        return;
      }
      accepted = 0;
      ChannelConfig server = context.channel().config();
      server.setAutoRead(false);
      try {
        // A scheduled task makes the loop select first, which frees closed sockets' descriptors.
        ((Channel) socket)
            .eventLoop()
            .schedule(() -> {}, 1, TimeUnit.NANOSECONDS)
            .addListener(caughtUp -> server.setAutoRead(true));
      } catch (IllegalStateException | RejectedExecutionException noListener) {
        server.setAutoRead(true);
      }
    }
  }
}
