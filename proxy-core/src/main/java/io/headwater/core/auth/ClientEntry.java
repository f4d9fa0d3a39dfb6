package io.headwater.core.auth;

import io.headwater.core.auth.OldCredential.Kind;
import io.headwater.core.model.Receipt;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A listed client. A rotation keeps the entry, and so the connections of each credential that stays
 * good. Any other change ends the entry and all its connections.
 */
final class ClientEntry {
  final TableGrant tables;

  /** For a sender that has none of the listed credentials, but a certificate from another CA. */
  final Principal principal;

  final Revocation revocation = new Revocation();
  volatile Client client;

  /** The present secret first. An old credential stays here, revoked, while the list has it. */
  volatile List<ListedCredential> credentials = List.of();

  ClientEntry(Client client) {
    this.client = client;
    this.tables = new TableGrant(client.tables());
    this.principal = new Principal(this, null, TableGrant.ALL);
  }

  /** Whether the client differs at most by rotations that have kept the present secret. */
  boolean continuesAs(Client next) {
    SecretHash secret = client.secret();
    return client.hasGrantsOf(next)
        && (secret.equals(next.secret())
            || next.old().stream().anyMatch(old -> old.hash().equals(secret)));
  }

  /** Takes the client's credentials, and revokes those that it no longer has. */
  void update(Client next, Receipt now) {
    List<ListedCredential> listed = new ArrayList<>();
    listed.add(keptOrNew(Kind.SECRET, next.secret(), null));
    if (next.certificate() != null) {
      listed.add(keptOrNew(Kind.CERTIFICATE, next.certificate(), null));
    }
    next.old().forEach(old -> listed.add(keptOrNew(old.kind(), old.hash(), old.overlap())));
    listed.forEach(one -> one.countDown(now));
    List<ListedCredential> before = credentials;
    client = next;
    credentials = List.copyOf(listed);
    before.stream().filter(one -> !listed.contains(one)).forEach(one -> one.revocation.revoke());
  }

  /** The credentials of a kind that are still good, the present one first. */
  List<ListedCredential> good(Kind kind) {
    return credentials.stream().filter(one -> one.kind == kind && one.isGood()).toList();
  }

  void end() {
    revocation.revoke();
    credentials.forEach(one -> one.revocation.revoke());
  }

  private ListedCredential keptOrNew(Kind kind, SecretHash hash, @Nullable Overlap overlap) {
    ListedCredential credential =
        credentials.stream()
            .filter(one -> one.kind == kind && one.hash.equals(hash))
            .filter(one -> one.isGood() || overlap != null)
            .findFirst()
            .orElseGet(() -> new ListedCredential(this, kind, hash));
    credential.setStored(overlap);
    return credential;
  }
}
