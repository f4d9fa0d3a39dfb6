package io.headwater.core.net;

import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.DeviceRegistry;
import io.netty.channel.Channel;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Admits the sockets of senders to one listener: it applies the connection limits, adds TLS, and
 * bounds what is sent before a sign-in. Its refusals show in the list of devices.
 */
public final class SenderAdmission implements SocketAdmission {
  private static final int MAX_PRE_AUTH_BYTES = 8 * Sizes.MB;

  private final ConnectionLimiter limiter;
  private final Protocol protocol;
  private final DeviceRegistry devices;
  private final BiConsumer<String, String> onOverLimit;
  private final @Nullable TlsHandshakes handshakes;
  private final PreAuthMemory memory =
      new PreAuthMemory(MAX_PRE_AUTH_BYTES, PreAuthMemory.Evict.OLDEST);

  /** {@code onOverLimit} gets the address and the reason of a socket past a connection limit. */
  public SenderAdmission(
      ListenerPort port, Protocol protocol, Ingest ingest, BiConsumer<String, String> onOverLimit) {
    this.limiter = port.limiter();
    this.protocol = protocol;
    this.devices = ingest.devices();
    this.onOverLimit = onOverLimit;
    Tls tls = port.endpoint().tls();
    this.handshakes =
        tls == null
            ? null
            : new TlsHandshakes(tls, ingest.limits().connectTimeout(), protocol == Protocol.GRPC);
  }

  @Override
  public @Nullable AdmittedSocket admit(Channel channel) {
    String address = Channels.peerAddress(channel);
    Consumer<String> report = reason -> devices.refused(new Sender(protocol, address), reason);
    if (!limiter.admit(channel, report.andThen(reason -> onOverLimit.accept(address, reason)))) {
      return null;
    }
    AdmittedSocket socket = new AdmittedSocket(channel, handshakes);
    socket.guardUntilSignIn(memory, report);
    return socket;
  }
}
