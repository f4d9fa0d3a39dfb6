package io.headwater.bigquery;

import com.google.api.gax.core.FixedExecutorProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteSettings;
import io.grpc.ConnectivityState;
import io.grpc.HttpConnectProxiedSocketAddress;
import io.grpc.ManagedChannel;
import io.grpc.ProxiedSocketAddress;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.headwater.core.destination.Egress;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Google's client on a channel of our own, which rules out DirectPath and its search for a metadata
 * server. All streams share it.
 */
final class Connection {
  private static final int KEEP_ALIVE_SECONDS = 60;

  private final ManagedChannel channel;
  private final BigQueryWriteClient client;

  Connection(
      BigQuerySettings settings, Egress egress, EventLoopGroup io, ScheduledExecutorService owner)
      throws IOException, GeneralSecurityException {
    URI endpoint = settings.endpoint();
    URI proxy = egress.proxyFor(endpoint);
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget("dns:///" + authority(endpoint))
            .eventLoopGroup(io)
            .channelType(NioSocketChannel.class)
            .executor(owner)
            .proxyDetector(target -> proxy == null ? null : through(proxy, target))
            .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
            .disableServiceConfigLookUp()
            .disableRetry();
    if (settings.isPlaintext()) {
      builder.usePlaintext();
    } else {
      builder.sslContext(
          GrpcSslContexts.configure(SslContextBuilder.forClient(), SslProvider.JDK)
              .trustManager(egress.trust())
              .build());
    }
    this.channel = builder.build();
    BigQueryWriteSettings.Builder client =
        BigQueryWriteSettings.newBuilder()
            .setEndpoint(endpoint.getAuthority())
            .setCredentialsProvider(NoCredentialsProvider.create())
            .setBackgroundExecutorProvider(FixedExecutorProvider.create(owner))
            .setTransportChannelProvider(
                FixedTransportChannelProvider.create(GrpcTransportChannel.create(channel)));
    client.getWriteStreamSettings().setRetryableCodes(Set.of());
    this.client = BigQueryWriteClient.create(client.build());
  }

  /** A target is a URI's path, where the brackets of an IPv6 address must be escaped. */
  private static String authority(URI endpoint) {
    return endpoint.getAuthority().replace("[", "%5B").replace("]", "%5D");
  }

  private static ProxiedSocketAddress through(URI proxy, SocketAddress target) throws IOException {
    HttpConnectProxiedSocketAddress.Builder address =
        HttpConnectProxiedSocketAddress.newBuilder()
            .setTargetAddress((InetSocketAddress) target)
            .setProxyAddress(
                new InetSocketAddress(
                    InetAddress.getAllByName(proxy.getHost())[0],
                    proxy.getPort() < 0 ? 80 : proxy.getPort()));
    if (proxy.getUserInfo() != null) {
      String[] login = proxy.getUserInfo().split(":", 2);
      address.setUsername(login[0]).setPassword(login.length > 1 ? login[1] : "");
    }
    return address.build();
  }

  /**
   * The next call tries to connect at once; gRPC's own backoff would wait for up to two minutes.
   */
  BigQueryWriteClient client() {
    if (channel.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      renew();
    }
    return client;
  }

  /** Later calls use a new socket. Those under way keep theirs. */
  void renew() {
    channel.enterIdle();
  }

  void close() {
    channel.shutdownNow();
    client.shutdownNow();
  }
}
