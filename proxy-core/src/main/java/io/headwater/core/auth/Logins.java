package io.headwater.core.auth;

import io.headwater.core.auth.OldCredential.Kind;
import io.headwater.core.clock.LogThrottle;
import io.headwater.core.model.Refusal;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns credentials into principals, for all listeners. Thread-safe; no call blocks. */
public final class Logins {
  private static final Logger LOG = LoggerFactory.getLogger(Logins.class);

  private final Clients clients;
  private final Tokens tokens;
  private final Duration failureDelay;
  private final PasswordChecker passwords = new PasswordChecker();
  private final LongAdder failures = new LongAdder();
  private final LogThrottle logThrottle = new LogThrottle(5, Duration.ofMinutes(1));

  public Logins(Clients clients, Tokens tokens, Duration failureDelay) {
    this.clients = clients;
    this.tokens = tokens;
    this.failureDelay = failureDelay;
  }

  Tokens tokens() {
    return tokens;
  }

  /** The number of failed logins since the process started. */
  public long failures() {
    return failures.sum();
  }

  /** Null if the credential names no listed client. Fails with a {@link Refusal} if it is wrong. */
  @Nullable CompletableFuture<Principal> identify(Credential presented) {
    Credential credential = splitNameAndSecret(presented);
    if (credential instanceof Credential.Bearer bearer && Tokens.looksIssued(bearer.token())) {
      return tokens.verify(bearer.token());
    }
    if (credential instanceof Credential.Bearer bearer) {
      ListedCredential secret = clients.withSecret(bearer.token());
      return secret == null ? null : CompletableFuture.completedFuture(secret.principal);
    }
    ClientEntry named = namedBy(credential);
    if (named == null) {
      return null;
    }
    if (credential instanceof Credential.Password password) {
      return checkSecret(named.good(Kind.SECRET).iterator(), password.secret());
    }
    Principal holder = holderOf(((Credential.Certificate) credential).certificate());
    String why = "the certificate has been replaced or revoked; `tls issue` makes a new one";
    return holder != null
        ? CompletableFuture.completedFuture(holder)
        : CompletableFuture.failedFuture(new Refusal(Refusal.Kind.UNAUTHENTICATED, why));
  }

  /** The client that a certificate proves, once the handshake has checked it; or null. */
  @Nullable Principal holderOf(X509Certificate certificate) {
    CertificateSubject subject = CertificateSubject.of(certificate);
    ClientEntry named = clients.named(subject.client());
    if (named == null || !subject.isFromSite()) {
      return named == null ? null : named.principal;
    }
    SecretHash hash = SecretHash.ofCertificate(certificate);
    return named.good(Kind.CERTIFICATE).stream()
        .filter(listed -> listed.hash.equals(hash))
        .map(listed -> listed.principal)
        .findFirst()
        .orElse(null);
  }

  /** Notes which credential a sender used, and returns its principal. */
  Principal signedIn(Principal principal, String address) {
    return clients.signedIn(principal, address);
  }

  /** The client that a credential names, or null. The secret may still be wrong. */
  @Nullable ClientEntry namedBy(Credential presented) {
    Credential credential = splitNameAndSecret(presented);
    if (credential instanceof Credential.Password password) {
      return clients.named(password.name());
    }
    if (credential instanceof Credential.Bearer bearer) {
      String token = bearer.token();
      if (Tokens.looksIssued(token)) {
        return tokens.holderOf(token);
      }
      ListedCredential secret = clients.withSecret(token);
      return secret == null ? null : secret.entry;
    }
    return credential instanceof Credential.Certificate certificate
        ? clients.named(CertificateSubject.of(certificate.certificate()).client())
        : null;
  }

  /** Counts and logs a failed login, and returns a future that fails after the delay. */
  CompletableFuture<Principal> refuse(Refusal why, Credential credential, String where) {
    if (credential instanceof Credential.None || why.kind().isRetriable()) {
      // No wrong guess was made, so no delay. Many HTTP clients first ask with no credential.
      return CompletableFuture.failedFuture(why);
    }
    failures.increment();
    // The count serves as the throttle's key, so that no failure is skipped as a repeat.
    if (logThrottle.allows(failures.sum())) {
      // An unknown name is not logged, since it may be a secret in the wrong field.
      ClientEntry named = credential instanceof Credential.Bearer ? null : namedBy(credential);
      String name = named == null ? "?" : named.client.name();
      String format = "A login failed: {} client={} reason={} failures_since_start={}";
      LOG.warn(format, where, name, why.reason(), failures.sum());
    }
    CompletableFuture<Principal> later = new CompletableFuture<>();
    CompletableFuture.delayedExecutor(failureDelay.toNanos(), TimeUnit.NANOSECONDS, Runnable::run)
        .execute(() -> later.completeExceptionally(why));
    return later;
  }

  static Refusal wrongSecret() {
    return new Refusal(
        Refusal.Kind.UNAUTHENTICATED, "the client is unknown, or its secret is wrong");
  }

  /** A bearer token of the form {@code name:secret} is a password. */
  private static Credential splitNameAndSecret(Credential credential) {
    if (credential instanceof Credential.Bearer bearer && bearer.token().contains(":")) {
      String[] pair = bearer.token().split(":", 2);
      return new Credential.Password(pair[0], pair[1]);
    }
    return credential;
  }

  /** Tries each secret in turn. */
  private CompletableFuture<Principal> checkSecret(Iterator<ListedCredential> left, String secret) {
    if (!left.hasNext()) {
      return CompletableFuture.failedFuture(wrongSecret());
    }
    ListedCredential listed = left.next();
    return passwords
        .check(listed, secret)
        .thenCompose(
            right ->
                right && listed.isGood()
                    ? CompletableFuture.completedFuture(listed.principal)
                    : checkSecret(left, secret));
  }
}
