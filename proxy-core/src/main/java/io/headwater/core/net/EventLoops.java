package io.headwater.core.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.internal.VertxInternal;

/** Makes Vert.x instances with changed sockets, which its public API cannot do. */
public final class EventLoops {
  private EventLoops() {}

  /** A Vert.x whose listeners each have under twice {@code acceptBatch} uncounted sockets. */
  public static Vertx forListeners(VertxOptions options, int acceptBatch) {
    return Vertx.builder().with(options).withTransport(new PacedTransport(acceptBatch)).build();
  }

  /** An event loop of a new instance, whose outgoing sockets come from {@code sockets}. */
  public static Context forClient(VertxOptions options, ChannelFactory<? extends Channel> sockets) {
    CustomTransport transport =
        new CustomTransport() {
          @Override
          public ChannelFactory<? extends Channel> channelFactory(boolean domainSocket) {
            return sockets;
          }
        };
    Vertx vertx = Vertx.builder().with(options).withTransport(transport).build();
    return ((VertxInternal) vertx).createEventLoopContext();
  }
}
