package io.headwater.bigquery;

import com.google.api.gax.core.FixedExecutorProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.GrpcTransportChannel;
import com.google.api.gax.rpc.FixedTransportChannelProvider;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteClient;
import com.google.cloud.bigquery.storage.v1.BigQueryWriteSettings;
import com.google.common.collect.Comparators;
import io.grpc.ConnectivityState;
import io.grpc.HttpConnectProxiedSocketAddress;
import io.grpc.ManagedChannel;
import io.grpc.ProxiedSocketAddress;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.headwater.core.egress.Egress;
import io.headwater.core.egress.Urls;
import io.headwater.core.forward.context.ForwardSettings;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.PasswordAuthentication;
import java.net.SocketAddress;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.Set;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Google's client on a channel of our own, which rules out DirectPath and its search for a metadata
 * server. All streams share it. The owner's thread makes every call.
 */
final class WriteChannel {
  /** NATs forget a connection after four or five minutes, and a ping costs less than a new one. */
  private static final int KEEP_ALIVE_SECONDS = 180;

  private final BigQuerySettings settings;
  private final ForwardSettings link;
  private final Egress egress;
  private final EventLoopGroup io;
  private final ScheduledExecutorService owner;
  private final MeteredChannelFactory sockets;
  private @Nullable NettyChannelBuilder channels;
  private @Nullable OpenChannel current;

  private record OpenChannel(ManagedChannel channel, BigQueryWriteClient client) {}

  WriteChannel(
      BigQuerySettings settings,
      ForwardSettings link,
      Egress egress,
      EventLoopGroup io,
      ScheduledExecutorService owner) {
    this.settings = settings;
    this.link = link;
    this.egress = egress;
    this.io = io;
    this.owner = owner;
    this.sockets = new MeteredChannelFactory(egress.meter());
  }

  private NettyChannelBuilder newBuilder() throws IOException, GeneralSecurityException {
    URI proxy = egress.proxyFor(settings.endpoint());
    // A target is a URI's path, where the brackets of an IPv6 address must be escaped.
    String authority = settings.endpoint().getAuthority().replace("[", "%5B").replace("]", "%5D");
    NettyChannelBuilder builder =
        NettyChannelBuilder.forTarget("dns:///" + authority)
            .eventLoopGroup(io)
            .channelFactory(sockets)
            .executor(owner)
            .proxyDetector(target -> proxy == null ? null : through(proxy, target))
            .keepAliveTime(KEEP_ALIVE_SECONDS, TimeUnit.SECONDS)
            .keepAliveTimeout(link.ackTimeout().toMillis(), TimeUnit.MILLISECONDS)
            .disableServiceConfigLookUp()
            .disableRetry();
    if (settings.isPlaintext()) {
      return builder.usePlaintext();
    }
    SslContextBuilder tls =
        GrpcSslContexts.configure(SslContextBuilder.forClient(), SslProvider.JDK);
    return builder.sslContext(tls.trustManager(egress.trust()).build());
  }

  private static ProxiedSocketAddress through(URI proxy, SocketAddress target) throws IOException {
    InetAddress host = InetAddress.getAllByName(proxy.getHost())[0];
    HttpConnectProxiedSocketAddress.Builder address =
        HttpConnectProxiedSocketAddress.newBuilder()
            .setTargetAddress((InetSocketAddress) target)
            .setProxyAddress(new InetSocketAddress(host, Urls.proxyPort(proxy)));
    PasswordAuthentication login = Urls.login(proxy);
    if (login != null) {
      address.setUsername(login.getUserName()).setPassword(new String(login.getPassword()));
    }
    return address.build();
  }

  /** The client for calls that start at once. Do not keep it: its channel may be retired. */
  BigQueryWriteClient client() throws IOException, GeneralSecurityException {
    retireIfFailed();
    if (current == null) {
      channels = channels == null ? newBuilder() : channels;
      ManagedChannel channel = channels.build();
      BigQueryWriteSettings.Builder client =
          BigQueryWriteSettings.newBuilder()
              .setEndpoint(settings.endpoint().getAuthority())
              .setCredentialsProvider(NoCredentialsProvider.create())
              .setBackgroundExecutorProvider(FixedExecutorProvider.create(owner))
              .setTransportChannelProvider(
                  FixedTransportChannelProvider.create(GrpcTransportChannel.create(channel)));
      client.getWriteStreamSettings().setRetryableCodes(Set.of());
      current = new OpenChannel(channel, BigQueryWriteClient.create(client.build()));
      watch(channel, ConnectivityState.IDLE);
    }
    return current.client();
  }

  private void watch(ManagedChannel channel, ConnectivityState known) {
    channel.notifyWhenStateChanged(
        known,
        () -> {
          ConnectivityState state = channel.getState(false);
          retireIfFailed();
          if (state != ConnectivityState.SHUTDOWN) {
            watch(channel, state);
          }
        });
  }

  /**
   * After a failed connect, gRPC would pay for handshakes on a backoff of its own, and fail the
   * calls in between. A new channel connects for its first call, and not before.
   */
  private void retireIfFailed() {
    if (current != null
        && current.channel().getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      retire();
    }
  }

  /**
   * Later calls use a new socket. Calls under way keep their socket if it has received bytes within
   * half of the shorter timeout, since then only one stream is stuck.
   */
  void renew() {
    retire();
    sockets.resetSilent(Comparators.min(link.ackTimeout(), link.connectTimeout()).dividedBy(2));
  }

  /** Stops using the channel, which closes when its last call ends. */
  private void retire() {
    if (current != null) {
      current.channel().shutdown();
      current.client().shutdown();
      current = null;
    }
  }

  void close() {
    if (current != null) {
      current.channel().shutdownNow();
    }
    retire();
  }
}
