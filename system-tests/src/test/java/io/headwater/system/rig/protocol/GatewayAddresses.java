package io.headwater.system.rig.protocol;

import io.headwater.core.model.Protocol;
import io.headwater.core.net.PemFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.Map;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * Where clients find a gateway.
 *
 * @param ca null if these listeners have no TLS
 * @param broker null if the gateway has no bridge
 */
public record GatewayAddresses(
    Map<Protocol, Integer> ports, @Nullable Path ca, @Nullable BridgedBroker broker) {
  static final String HOST = "127.0.0.1";

  public int port(Protocol protocol) {
    return ports.get(protocol);
  }

  public String url(Protocol protocol) {
    return (ca == null ? "http://" : "https://") + HOST + ":" + port(protocol);
  }

  /** Trusts the CA, and shows the login's certificate if it has one. */
  public SSLContext tls(Login login) throws IOException, GeneralSecurityException {
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(
        login instanceof Login.Certificate own
            ? PemFiles.keys(own.cert(), own.key()).getKeyManagers()
            : null,
        PemFiles.trust(ca).getTrustManagers(),
        null);
    return context;
  }
}
