package io.headwater.core.auth;

import io.headwater.core.model.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The client that a connection or a request acts for, with its permissions. Thread-safe. */
public final class Principal {
  /** The principal of a sender with no credentials, on a listener that allows such senders. */
  public static final Principal ANONYMOUS = new Principal(null, TableGrant.ALL);

  private final @Nullable ClientEntry entry;
  private final TableGrant tokenScope;

  Principal(@Nullable ClientEntry entry, TableGrant tokenScope) {
    this.entry = entry;
    this.tokenScope = tokenScope;
  }

  /** A principal for the gateway's own source, such as a bridge. Nobody can sign in as it. */
  public static Principal internal(String name, List<String> tables) {
    SecretHash unknowable = SecretHash.ofNewSecret(SecretHash.newSecret());
    return new ClientEntry(new Client(name, unknowable, tables, List.of(), List.of())).principal;
  }

  /** The client's name, or empty if anonymous. */
  public String name() {
    return entry == null ? "" : entry.client.name();
  }

  public boolean isAnonymous() {
    return entry == null;
  }

  /** False once the client has been removed or changed. */
  public boolean isValid() {
    return entry == null || !entry.isEnded();
  }

  public boolean mayWrite(TableName table) {
    return entry == null || (isValid() && entry.tables.covers(table) && tokenScope.covers(table));
  }

  public boolean maySendTo(String source) {
    if (entry == null) {
      return true;
    }
    List<String> topics = entry.client.topics();
    return isValid() && (topics.isEmpty() || TopicFilters.anyCovers(topics, source));
  }

  /** Checks a filter that has no {@code $share} prefix. An anonymous principal always passes. */
  public boolean maySubscribe(String filter) {
    return entry == null
        || (isValid() && TopicFilters.anyCovers(entry.client.subscriptions(), filter));
  }

  /**
   * Runs {@code disconnect}, on any thread, when the client is removed or changed; at once if it
   * has been already.
   *
   * @return the task that the connection must run when it closes
   */
  public Runnable whenRevoked(Runnable disconnect) {
    return entry == null ? () -> {} : entry.watch(disconnect);
  }
}
