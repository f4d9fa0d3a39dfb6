package io.headwater.core.net;

import io.headwater.core.auth.Authenticator;
import io.headwater.core.model.Address;
import org.jspecify.annotations.Nullable;

/**
 * Where a listener listens, and whom it lets in.
 *
 * @param anonymous whether a sender needs no credentials
 * @param plaintextSecrets whether secrets are taken with no TLS, off loopback
 */
public record Endpoint(
    Address address, @Nullable Tls tls, boolean anonymous, boolean plaintextSecrets) {
  /** Anonymous, with no TLS. */
  public static Endpoint open(Address address) {
    return new Endpoint(address, null, true, false);
  }

  /** Whether a sender needs neither credentials nor TLS. */
  public boolean isOpen() {
    return anonymous && tls == null;
  }

  Authenticator.Rules signInRules() {
    return new Authenticator.Rules(
        address,
        anonymous,
        tls != null || plaintextSecrets || address.isLoopback(),
        tls != null && tls.asksForCertificates());
  }
}
