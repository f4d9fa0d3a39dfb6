package io.headwater.core.auth;

import io.headwater.core.auth.OldCredential.Kind;
import io.headwater.core.model.Receipt;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the list of clients.
 *
 * @param tables globs of the tables that it may write; none means that it may send nothing at all
 * @param topics MQTT-style filters of the sources that it may send to; none means any
 * @param subscriptions the filters within which it may subscribe; none means nowhere
 * @param certificate the hash of its certificate from the site's CA; null if it has none
 * @param old the secrets and certificates that it had before, oldest first
 */
public record Client(
    String name,
    SecretHash secret,
    List<String> tables,
    List<String> topics,
    List<String> subscriptions,
    @Nullable SecretHash certificate,
    List<OldCredential> old) {
  private static final Pattern NAME = Pattern.compile("[\\w.@-]{1,128}");
  private static final int MAX_OLD = 4;

  /** Throws IllegalArgumentException, with advice, if the name or a grant is invalid. */
  public Client {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "a client's name has 1 to 128 letters, digits, _ . @ or -");
    }
    tables.forEach(TableGrant::requirePattern);
    Stream.concat(topics.stream(), subscriptions.stream()).forEach(TopicFilters::requireFilter);
    if (old.size() > MAX_OLD) {
      throw new IllegalArgumentException(
          "%s has %d old secrets or certificates that are still good; end them with `client rotate"
                  .formatted(name, MAX_OLD)
              + " --finish`");
    }
  }

  /** A client with one secret, and no certificate from the site's CA. */
  public Client(
      String name,
      SecretHash secret,
      List<String> tables,
      List<String> topics,
      List<String> subscriptions) {
    this(name, secret, tables, topics, subscriptions, null, List.of());
  }

  public Client withGrants(List<String> tables, List<String> topics, List<String> subscriptions) {
    return new Client(name, secret, tables, topics, subscriptions, certificate, old);
  }

  public boolean hasGrantsOf(Client other) {
    return tables.equals(other.tables)
        && topics.equals(other.topics)
        && subscriptions.equals(other.subscriptions);
  }

  /** With this as its only secret. Its certificates stay. */
  public Client withSecret(SecretHash next) {
    List<OldCredential> kept = old.stream().filter(one -> one.kind() != Kind.SECRET).toList();
    return new Client(name, next, tables, topics, subscriptions, certificate, kept);
  }

  /** With a new secret or certificate. Earlier ones of that kind last for the overlap at most. */
  public Client rotated(Kind kind, SecretHash next, Duration overlap, Receipt now) {
    Overlap longest = Overlap.of(overlap, now);
    List<OldCredential> kept = new ArrayList<>();
    for (OldCredential one : old) {
      Overlap left = one.overlap().at(now);
      boolean isCut = one.kind() == kind && left.leftMicros() > longest.leftMicros();
      kept.add(one.with(isCut ? longest : left));
    }
    SecretHash replaced = kind == Kind.SECRET ? secret : certificate;
    if (replaced != null) {
      kept.add(new OldCredential(kind, replaced, longest));
    }
    return kind == Kind.SECRET
        ? new Client(name, next, tables, topics, subscriptions, certificate, stillGood(kept))
        : new Client(name, secret, tables, topics, subscriptions, next, stillGood(kept));
  }

  /** With each old credential changed, and without those whose overlap is then over. */
  public Client withOld(UnaryOperator<OldCredential> change) {
    List<OldCredential> changed = stillGood(old.stream().map(change).toList());
    return new Client(name, secret, tables, topics, subscriptions, certificate, changed);
  }

  /** Whether this is the client's secret, or an old one that is still listed. May be slow. */
  public boolean hasSecret(String given) {
    return secret.matches(given)
        || old.stream().anyMatch(one -> one.kind() == Kind.SECRET && one.hash().matches(given));
  }

  private static List<OldCredential> stillGood(List<OldCredential> credentials) {
    return credentials.stream().filter(one -> !one.overlap().isOver()).toList();
  }
}
