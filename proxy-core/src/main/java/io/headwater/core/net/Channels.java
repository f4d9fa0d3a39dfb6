package io.headwater.core.net;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import java.net.InetSocketAddress;

/** Small operations on an accepted Netty channel. */
public final class Channels {
  private Channels() {}

  public static String peerAddress(Channel channel) {
    return ((InetSocketAddress) channel.remoteAddress()).getAddress().getHostAddress();
  }

  /** Closes below every handler, since TLS and unsent bytes would keep the descriptor open. */
  public static void abort(Channel channel) {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    (first == null ? channel : first).close().addListener(closed -> {});
  }
}
