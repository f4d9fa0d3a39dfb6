package io.headwater.modbus.link;

import com.digitalpetri.modbus.client.ModbusClientConfig;
import com.digitalpetri.modbus.client.ModbusTcpClient;
import com.digitalpetri.modbus.client.ModbusTcpClient.TransactionSequence;
import com.digitalpetri.modbus.tcp.ModbusTcpCodec;
import com.digitalpetri.modbus.tcp.client.NettyTcpClientTransport;
import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import io.headwater.core.concurrent.Completions;
import io.headwater.core.model.Address;
import io.headwater.modbus.link.ReadFailure.Kind;
import io.netty.channel.ChannelPipeline;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.channels.ClosedChannelException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** One socket, with the library's client on it. */
final class TcpConnection {
  private static final Duration MIN_CONNECT_TIMEOUT = Duration.ofSeconds(3);

  private final NettyTcpClientTransport socket;
  private final TransactionSequence transactions;
  private volatile CompletableFuture<byte[]> reply = new CompletableFuture<>();
  private volatile boolean isClosed;

  private TcpConnection(String host, int port, Duration timeout, TransactionSequence transactions) {
    this.transactions = transactions;
    this.socket =
        NettyTcpClientTransport.create(
            config ->
                config
                    .setHostname(host)
                    .setPort(port)
                    .setConnectTimeout(Comparators.max(timeout, MIN_CONNECT_TIMEOUT))
                    .setConnectPersistent(false)
                    .setReconnectLazy(true)
                    .setPipelineCustomizer(this::addFilter));
  }

  static TcpConnection open(Address address, Duration timeout, TransactionSequence transactions)
      throws ReadFailure {
    try {
      // The library would look the name up on the thread that all connections share.
      String host = InetAddress.getByName(address.host()).getHostAddress();
      TcpConnection connection = new TcpConnection(host, address.port(), timeout, transactions);
      connection.socket.connect().join();
      return connection;
    } catch (UnknownHostException | CompletionException e) {
      throw new ReadFailure(
          Kind.UNREACHABLE,
          "cannot connect: " + Throwables.getRootCause(e).getMessage(),
          "Check `url`, the network, and that the device is on and has Modbus TCP enabled.");
    }
  }

  /** The reply's PDU. It fails at the unit's timeout, or as soon as the socket closes. */
  CompletableFuture<byte[]> send(Unit unit, byte[] request) {
    CompletableFuture<byte[]> next = new CompletableFuture<>();
    reply = next;
    if (isClosed) {
      return CompletableFuture.failedFuture(new ClosedChannelException());
    }
    Completions.whenDone(
        clientFor(unit).sendRawAsync(unit.id(), request).toCompletableFuture(),
        next::complete,
        next::completeExceptionally);
    return next;
  }

  void close() {
    socket.disconnect().join();
  }

  /** A client has one timeout for all its requests, so each request gets its own. */
  private ModbusTcpClient clientFor(Unit unit) {
    ModbusClientConfig config =
        ModbusClientConfig.create(builder -> builder.setRequestTimeout(unit.timeout()));
    return new ModbusTcpClient(config, socket) {
      @Override
      protected TransactionSequence createTransactionSequence() {
        return transactions;
      }
    };
  }

  private void addFilter(ChannelPipeline pipeline) {
    String codec = pipeline.context(ModbusTcpCodec.class).name();
    pipeline.addAfter(codec, null, new ReplyFilter(this::onClose));
  }

  /** A reply that came just before the close may still be on its way through the client. */
  private void onClose(boolean isUnanswered) {
    isClosed = true;
    if (isUnanswered) {
      reply.completeExceptionally(new ClosedChannelException());
    }
  }
}
