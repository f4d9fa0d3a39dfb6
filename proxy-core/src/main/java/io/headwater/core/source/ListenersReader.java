package io.headwater.core.source;

import static io.headwater.core.config.ValueParsers.oneOf;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.net.Tls;
import io.headwater.core.source.SourceType.ListenerEntry;
import io.headwater.core.source.SourceType.ListenerKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code listeners}, except for the keys that belong to one protocol. */
public final class ListenersReader {
  private static final List<String> COMMON_KEYS =
      List.of("protocol", "address", "tls", "anonymous", "plaintext_secrets");

  private enum ClientCertificate {
    REQUIRED,
    OPTIONAL
  }

  private ListenersReader() {}

  /** With no {@code listeners} key, every protocol gets an anonymous listener on loopback. */
  public static List<ListenerEntry> read(
      Section root, List<SourceType> types, Address admin, SiteTls site) throws ConfigException {
    List<ListenerKind> kinds =
        types.stream().map(SourceType::listenerKind).filter(Objects::nonNull).toList();
    List<ListenerEntry> listeners = new ArrayList<>();
    if (!root.has("listeners")) {
      for (ListenerKind kind : kinds) {
        Address loopback = new Address("127.0.0.1", kind.defaultPort());
        ListenerConfig open = new ListenerConfig(kind.protocol(), loopback, null, true, false);
        listeners.add(new ListenerEntry(open, root.section("listeners")));
      }
    }
    Set<Address> taken = new HashSet<>(Set.of(admin));
    for (Section entry : root.list("listeners", "a listener")) {
      ListenerConfig listener = listener(entry, protocol(entry, kinds), site);
      if (listener.address().port() != 0 && !taken.add(listener.address())) {
        throw entry.error(
            "address", listener.address() + " is given to two listeners; give each its own port");
      }
      listeners.add(new ListenerEntry(listener, entry));
    }
    return listeners;
  }

  /** Reads the {@code tls} of a listener, or returns null if it has none. */
  public static Tls.@Nullable Paths tls(Section entry, Tls.Paths ofSite) throws ConfigException {
    if (!entry.has("tls")) {
      return null;
    }
    if (entry.hasSingleValue("tls")) {
      if (!entry.require("tls", SiteTls.WORD::equalsIgnoreCase)) {
        throw entry.error(
            "tls",
            "write `tls: site` for the files of `tls init`, or `tls: {cert: FILE, key: FILE}`");
      }
      return ofSite;
    }
    Section tls = entry.section("tls").allow("cert", "key", "client_ca", "client_certificate");
    if (tls.has("client_certificate") && !tls.has("client_ca")) {
      throw tls.error(
          "client_certificate", "client certificates need the client_ca that signed them");
    }
    Path cert = tls.path("cert");
    Path key = tls.secretPath("key");
    Path clientCa = tls.findPath("client_ca");
    ClientCertificate need = tls.find("client_certificate", oneOf(ClientCertificate.class));
    return new Tls.Paths(cert, key, clientCa, need == ClientCertificate.OPTIONAL);
  }

  /** Reads an entry's protocol, and refuses any key that this protocol does not have. */
  private static Protocol protocol(Section entry, List<ListenerKind> kinds) throws ConfigException {
    entry.allow(
        Stream.concat(COMMON_KEYS.stream(), kinds.stream().flatMap(kind -> kind.keys().stream()))
            .toList());
    ListenerKind own = entry.require("protocol", oneOf(kinds, kind -> kind.protocol().label()));
    for (ListenerKind other : kinds) {
      for (String key : other.keys()) {
        if (entry.has(key) && !own.keys().contains(key)) {
          String label = other.protocol().label();
          throw entry.error(key, "only a listener for " + label + " has " + key + "; remove it");
        }
      }
    }
    return own.protocol();
  }

  private static ListenerConfig listener(Section entry, Protocol protocol, SiteTls site)
      throws ConfigException {
    Address address = entry.require("address", ValueParsers::address);
    Tls.Paths tls = tls(entry, site.forSenders());
    boolean anonymous = entry.get("anonymous", ValueParsers::bool, address.isLoopback());
    boolean plaintextSecrets = entry.get("plaintext_secrets", ValueParsers::bool, false);
    if (!anonymous && !address.isLoopback() && tls == null && !plaintextSecrets) {
      throw entry.error(
          "address",
          "off loopback a listener needs credentials, and "
              + address
              + " would take them in the clear; add `tls`, or write `plaintext_secrets: true` to"
              + " allow that, or write `anonymous: true` to let anyone in");
    }
    return new ListenerConfig(protocol, address, tls, anonymous, plaintextSecrets);
  }
}
