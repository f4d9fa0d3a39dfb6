package io.headwater.core.auth;

import io.headwater.core.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The client that a connection or a request acts for, with its permissions. Thread-safe. */
public final class Principal {
  /** The principal of a sender with no credentials, on a listener that allows such senders. */
  public static final Principal ANONYMOUS = new Principal(null, null, TableGrant.ALL);

  private final @Nullable ClientEntry entry;
  private final @Nullable ListedCredential credential;
  private final @Nullable Revocation revocation;
  private final TableGrant tokenScope;

  /** With no credential, the principal lasts as long as the entry. */
  Principal(
      @Nullable ClientEntry entry, @Nullable ListedCredential credential, TableGrant tokenScope) {
    this.entry = entry;
    this.credential = credential;
    this.revocation =
        credential != null ? credential.revocation : entry != null ? entry.revocation : null;
    this.tokenScope = tokenScope;
  }

  /** A principal for the gateway's own source, such as a bridge. Nobody can sign in as it. */
  public static Principal internal(String name, List<String> tables) {
    Client client = new Client(name, SecretHash.ofNoSecret(), tables, List.of(), List.of());
    return new ClientEntry(client).principal;
  }

  /** The client's name, or empty if anonymous. */
  public String name() {
    return entry == null ? "" : entry.client.name();
  }

  public boolean isAnonymous() {
    return entry == null;
  }

  /** False once the client has been removed or changed, or its credential has ended. */
  public boolean isValid() {
    return revocation == null || !revocation.isRevoked();
  }

  public boolean mayWrite(TableName table) {
    return entry == null || (isValid() && entry.tables.covers(table) && tokenScope.covers(table));
  }

  /**
   * A client with no tables may send nowhere, so it reaches no subscriber or dead letter either.
   */
  public boolean maySendTo(String source) {
    if (entry == null) {
      return true;
    }
    Client client = entry.client;
    return isValid()
        && !client.tables().isEmpty()
        && (client.topics().isEmpty() || TopicFilters.anyCovers(client.topics(), source));
  }

  /** Checks a filter that has no {@code $share} prefix. An anonymous principal always passes. */
  public boolean maySubscribe(String filter) {
    return entry == null
        || (isValid() && TopicFilters.anyCovers(entry.client.subscriptions(), filter));
  }

  /**
   * Runs {@code disconnect}, on any thread, when the principal stops being valid; at once if it has
   * already.
   *
   * @return the task that the connection must run when it closes
   */
  public Runnable whenRevoked(Runnable disconnect) {
    return revocation == null ? () -> {} : revocation.watch(disconnect);
  }

  /** The listed secret or certificate that it signed in with, or null. */
  @Nullable ListedCredential credential() {
    return credential;
  }
}
