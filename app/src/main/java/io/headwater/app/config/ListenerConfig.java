package io.headwater.app.config;

import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.Tls;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code listeners}.
 *
 * @param advertised where Kafka clients are told to connect, if not where they did
 */
public record ListenerConfig(
    Protocol protocol,
    Address address,
    @Nullable Address advertised,
    Tls.@Nullable Source tls,
    boolean anonymous,
    boolean plaintextSecrets,
    boolean websocket) {

  /** Anonymous, on loopback. */
  static ListenerConfig open(Protocol protocol, int port) {
    return new ListenerConfig(
        protocol, new Address("127.0.0.1", port), null, null, true, false, false);
  }

  /** Who is let in, and how, in a few words. */
  public String terms() {
    return (anonymous ? "anonymous" : "needs credentials")
        + (tls == null ? "" : tls.clientCa() == null ? ", TLS" : ", mutual TLS")
        + (websocket ? ", WebSocket" : "");
  }
}
