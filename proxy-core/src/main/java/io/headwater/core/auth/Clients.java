package io.headwater.core.auth;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The one list of clients, for all protocols. Thread-safe. */
public final class Clients {
  private volatile Index index = new Index(Map.of(), Map.of());

  private record Index(Map<String, ClientEntry> byName, Map<SecretHash, ClientEntry> byQuickHash) {}

  /** Replaces the list at once, and ends the connections of removed or changed clients. */
  public synchronized void replaceAll(Collection<Client> clients) {
    Map<String, ClientEntry> before = index.byName();
    Map<String, ClientEntry> byName = new HashMap<>();
    Map<SecretHash, ClientEntry> byQuickHash = new HashMap<>();
    for (Client client : clients) {
      ClientEntry old = before.get(client.name());
      ClientEntry entry = old != null && old.client.equals(client) ? old : new ClientEntry(client);
      byName.put(client.name(), entry);
      byQuickHash.put(client.secret(), entry);
    }
    index = new Index(byName, byQuickHash);
    before.values().stream()
        .filter(old -> byName.get(old.client.name()) != old)
        .forEach(ClientEntry::end);
  }

  /** A client's present grants, or null if it is not listed. No identity is checked. */
  public @Nullable Principal grantsOf(String name) {
    ClientEntry entry = named(name);
    return entry == null ? null : entry.principal;
  }

  @Nullable ClientEntry named(String name) {
    return index.byName().get(name);
  }

  /** The client that has this generated secret, or null. */
  @Nullable ClientEntry withSecret(String secret) {
    return index.byQuickHash().get(SecretHash.ofNewSecret(secret));
  }
}
