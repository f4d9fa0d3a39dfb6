package io.headwater.app.config;

import io.headwater.core.model.Address;
import io.headwater.core.net.Tls;
import org.jspecify.annotations.Nullable;

/**
 * The admin listener.
 *
 * @param publicHealth whether health and metrics need no token off loopback
 * @param plaintextSecrets whether the token is taken from another machine with no TLS
 */
public record AdminConfig(
    Address address, Tls.@Nullable Source tls, boolean publicHealth, boolean plaintextSecrets) {
  static final AdminConfig DEFAULT =
      new AdminConfig(new Address("127.0.0.1", 9600), null, false, false);

  /** Where a browser or the CLI on this machine reaches it, with no path. */
  public String url() {
    return (tls == null ? "http://" : "https://") + address.fromThisMachine();
  }
}
