package io.headwater.app.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.Values;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.Tls;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads {@code listeners} and {@code admin}. */
final class ListenersReader {
  static final List<ListenerConfig> DEFAULTS =
      List.of(
          ListenerConfig.open(Protocol.MQTT, 1883),
          ListenerConfig.open(Protocol.HTTP, 8080),
          ListenerConfig.open(Protocol.KAFKA, 9092),
          ListenerConfig.open(Protocol.GRPC, 4317));

  private enum Demand {
    REQUIRED,
    OPTIONAL
  }

  private ListenersReader() {}

  static AdminConfig admin(Section admin) throws ConfigException {
    admin.allow("address", "tls", "public_health", "plaintext_secrets");
    admin.section("tls").allow("cert", "key");
    return new AdminConfig(
        admin.get("address", Values::address, AdminConfig.DEFAULT.address()),
        tls(admin),
        admin.get("public_health", Values::bool, false),
        admin.get("plaintext_secrets", Values::bool, false));
  }

  static List<ListenerConfig> listeners(Section root, Address admin) throws ConfigException {
    if (!root.has("listeners")) {
      return DEFAULTS;
    }
    List<ListenerConfig> listeners = new ArrayList<>();
    Set<Address> taken = new HashSet<>(Set.of(admin));
    for (Section entry : root.list("listeners", "a listener")) {
      ListenerConfig listener = listener(entry);
      if (listener.address().port() != 0 && !taken.add(listener.address())) {
        throw entry.error(
            "address", listener.address() + " is given to two listeners; give each its own port");
      }
      listeners.add(listener);
    }
    return List.copyOf(listeners);
  }

  private static ListenerConfig listener(Section entry) throws ConfigException {
    entry.allow(
        "protocol",
        "address",
        "advertised_address",
        "tls",
        "anonymous",
        "plaintext_secrets",
        "websocket");
    Protocol protocol = entry.require("protocol", Values.oneOf(Protocol.class));
    requireOnlyFor(entry, "advertised_address", Protocol.KAFKA, protocol);
    requireOnlyFor(entry, "websocket", Protocol.MQTT, protocol);
    Address address = entry.require("address", Values::address);
    ListenerConfig listener =
        new ListenerConfig(
            protocol,
            address,
            entry.find("advertised_address", Values::address),
            tls(entry),
            entry.get("anonymous", Values::bool, address.isLoopback()),
            entry.get("plaintext_secrets", Values::bool, false),
            entry.get("websocket", Values::bool, false));
    if (!listener.anonymous()
        && !address.isLoopback()
        && listener.tls() == null
        && !listener.plaintextSecrets()) {
      throw entry.error(
          "address",
          "off loopback a listener needs credentials, and "
              + address
              + " would take them in the clear; add `tls`, or write `plaintext_secrets: true` to"
              + " allow that, or write `anonymous: true` to let anyone in");
    }
    return listener;
  }

  private static void requireOnlyFor(Section entry, String key, Protocol only, Protocol protocol)
      throws ConfigException {
    if (entry.has(key) && protocol != only) {
      throw entry.error(key, "only a listener for " + only.label() + " has " + key + "; remove it");
    }
  }

  private static Tls.@Nullable Source tls(Section entry) throws ConfigException {
    if (!entry.has("tls")) {
      return null;
    }
    Section tls = entry.section("tls").allow("cert", "key", "client_ca", "client_certificate");
    if (tls.has("client_certificate") && !tls.has("client_ca")) {
      throw tls.error(
          "client_certificate", "client certificates need the client_ca that signed them");
    }
    return new Tls.Source(
        tls.path("cert"),
        tls.secretPath("key"),
        tls.has("client_ca") ? tls.path("client_ca") : null,
        tls.get("client_certificate", Values.oneOf(Demand.class), Demand.REQUIRED)
            == Demand.OPTIONAL);
  }
}
