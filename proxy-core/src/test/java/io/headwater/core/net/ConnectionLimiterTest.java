package io.headwater.core.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ConnectionLimiterTest {
  private final ConnectionLimiter limiter = new ConnectionLimiter(3, 2);
  private final List<String> refusals = new ArrayList<>();

  @Test
  void connectionsAreBoundedInAllAndForEachAddress() {
    List<EmbeddedChannel> sockets = Stream.of(1, 1, 1, 2, 3).map(this::connectFrom).toList();
    assertThat(sockets).map(Channel::isOpen).containsExactly(true, true, false, true, false);
    assertThat(refusals)
        .containsExactly(
            "this address has its limit of 2 connections (limits.connections_per_address)",
            "the gateway has its limit of 3 connections (limits.connections)");

    sockets.get(0).finish();
    assertThat(connectFrom(3).isOpen()).isTrue();
  }

  private EmbeddedChannel connectFrom(int host) {
    EmbeddedChannel socket =
        new EmbeddedChannel() {
          @Override
          protected SocketAddress remoteAddress0() {
            return new InetSocketAddress("127.0.0." + host, 1);
          }
        };
    assertThat(limiter.admit(socket, refusals::add)).isEqualTo(socket.isOpen());
    return socket;
  }
}
