package io.headwater.core.auth;

import io.headwater.core.auth.OldCredential.Kind;
import io.headwater.core.model.Receipt;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One secret or certificate of a listed client. Its connections and tokens end with it. Any thread
 * may sign in with it; its overlap changes only under the lock of {@link Clients}.
 */
final class ListedCredential {
  private static final Logger LOG = LoggerFactory.getLogger(ListedCredential.class);

  final ClientEntry entry;
  final Kind kind;
  final SecretHash hash;
  final Revocation revocation = new Revocation();
  final Principal principal;

  /** The checks of a slow password hash in progress, by the attempt's quick hash. */
  final Map<String, CompletableFuture<Boolean>> checks = new HashMap<>();

  /** A quick, keyed hash of the password, once a sign-in has proved the password. */
  volatile byte @Nullable [] verifiedHash;

  volatile @Nullable SignIn lastSignIn;

  /** As the list has it, and as it has run down since. Both are null until it is replaced. */
  private @Nullable Overlap stored;

  private @Nullable Overlap running;

  record SignIn(long nanos, String address) {}

  ListedCredential(ClientEntry entry, Kind kind, SecretHash hash) {
    this.entry = entry;
    this.kind = kind;
    this.hash = hash;
    this.principal = new Principal(entry, this, TableGrant.ALL);
  }

  boolean isGood() {
    return !revocation.isRevoked();
  }

  /** What is left of its overlap, or null if it has not been replaced. */
  @Nullable Overlap overlap() {
    return running;
  }

  /** Takes the list's overlap. One that has not changed there goes on from where it is. */
  void setStored(@Nullable Overlap listed) {
    if (listed == null || (isGood() && !listed.equals(stored))) {
      running = listed;
    }
    stored = listed;
  }

  boolean isStoredAs(OldCredential old) {
    return kind == old.kind() && hash.equals(old.hash()) && old.overlap().equals(stored);
  }

  boolean needsSaving() {
    return running != null && stored != null && running.isAheadOf(stored);
  }

  /** Runs the overlap down, and revokes the credential at its end. */
  void countDown(Receipt now) {
    running = running == null ? null : running.at(now);
    if (running != null && running.isOver() && isGood()) {
      String format = "An old {} has ended: client={} connections={}";
      LOG.info(format, kind.label(), entry.client.name(), revocation.watchers());
      revocation.revoke();
    }
  }
}
