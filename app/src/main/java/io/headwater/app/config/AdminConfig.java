package io.headwater.app.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.model.Address;
import io.headwater.core.net.Tls;
import io.headwater.core.source.ListenersReader;
import io.headwater.core.source.SiteTls;
import org.jspecify.annotations.Nullable;

/**
 * The admin listener.
 *
 * @param publicHealth whether health and metrics need no token off loopback
 * @param plaintextSecrets whether the token is taken from another machine with no TLS
 */
public record AdminConfig(
    Address address, Tls.@Nullable Paths tls, boolean publicHealth, boolean plaintextSecrets) {
  private static final Address DEFAULT_ADDRESS = new Address("127.0.0.1", 9600);

  static AdminConfig read(Section admin, SiteTls site) throws ConfigException {
    admin.allow("address", "tls", "public_health", "plaintext_secrets");
    if (!admin.hasSingleValue("tls")) {
      admin.section("tls").allow("cert", "key");
    }
    return new AdminConfig(
        admin.get("address", ValueParsers::address, DEFAULT_ADDRESS),
        ListenersReader.tls(
            admin, new Tls.Paths(site.gatewayCert(), site.gatewayKey(), null, false)),
        admin.get("public_health", ValueParsers::bool, false),
        admin.get("plaintext_secrets", ValueParsers::bool, false));
  }

  /** The URL, with no path, at which a browser or the CLI on this machine reaches the listener. */
  public String url() {
    return (tls == null ? "http://" : "https://") + address.fromThisMachine();
  }
}
