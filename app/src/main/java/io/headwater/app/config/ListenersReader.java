package io.headwater.app.config;

import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Reads {@code listeners} and {@code admin}. */
final class ListenersReader {
  static final Address DEFAULT_ADMIN = loopback(9600);
  static final List<ListenerConfig> DEFAULTS =
      List.of(
          new ListenerConfig(Protocol.MQTT, loopback(1883), null),
          new ListenerConfig(Protocol.HTTP, loopback(8080), null),
          new ListenerConfig(Protocol.KAFKA, loopback(9092), null),
          new ListenerConfig(Protocol.GRPC, loopback(4317), null));

  private ListenersReader() {}

  static Address admin(Section admin) throws ConfigException {
    admin.allow("address", "anonymous");
    Address address = admin.get("address", Values::address, DEFAULT_ADMIN);
    requireAnonymous(admin, address);
    return address;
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
    entry.allow("protocol", "address", "advertised_address", "anonymous");
    Protocol protocol = entry.require("protocol", Values.oneOf(Protocol.class));
    Address address = entry.require("address", Values::address);
    Address advertised = entry.find("advertised_address", Values::address);
    if (advertised != null && protocol != Protocol.KAFKA) {
      throw entry.error(
          "advertised_address", "only a kafka listener has an advertised_address; remove it");
    }
    requireAnonymous(entry, address);
    return new ListenerConfig(protocol, address, advertised);
  }

  private static void requireAnonymous(Section entry, Address address) throws ConfigException {
    if (!entry.get("anonymous", Values::bool, address.isLoopback())) {
      throw entry.error(
          entry.has("anonymous") ? "anonymous" : "address",
          "Headwater checks no credentials, so anyone who reaches "
              + address
              + " could use it;"
              + " write `anonymous: true` to allow that, or listen on 127.0.0.1");
    }
  }

  private static Address loopback(int port) {
    return new Address("127.0.0.1", port);
  }
}
