package io.headwater.core.net;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.model.Address;
import io.netty.handler.ssl.ClientAuth;
import org.jspecify.annotations.Nullable;

/**
 * Where a listener listens, and what it asks of senders.
 *
 * @param anonymous whether a sender needs no credentials
 * @param plaintextSecrets whether secrets are taken with no TLS, off loopback
 */
public record Endpoint(
    Address address, @Nullable Tls tls, boolean anonymous, boolean plaintextSecrets) {
  /** Whether a sender needs neither credentials nor TLS. */
  public boolean isOpen() {
    return anonymous && tls == null;
  }

  public boolean needsCertificate() {
    return tls != null && tls.clientAuth() == ClientAuth.REQUIRE;
  }

  Authenticator.Rules signInRules() {
    boolean takesSecrets = tls != null || plaintextSecrets || address.isLoopback();
    boolean asksForCertificates = tls != null && tls.asksForCertificates();
    return new Authenticator.Rules(address, anonymous, takesSecrets, asksForCertificates);
  }
}
