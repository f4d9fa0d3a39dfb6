package io.headwater.core.auth;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.model.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import javax.naming.InvalidNameException;
import javax.naming.ldap.LdapName;
import javax.naming.ldap.Rdn;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Turns credentials into principals, for all listeners. Thread-safe; no call blocks. */
public final class Logins {
  private static final Logger LOG = LoggerFactory.getLogger(Logins.class);
  private static final long LOG_PERIOD_NANOS = TimeUnit.MINUTES.toNanos(1);
  private static final int LOG_LINES_A_PERIOD = 5;

  private final Clients clients;
  private final Tokens tokens;
  private final Duration failureDelay;
  private final PasswordChecker passwords = new PasswordChecker();
  private final LongAdder failures = new LongAdder();
  private long periodStartNanos = System.nanoTime();
  private int linesThisPeriod;

  /** Each refusal is held back for {@code failureDelay}. */
  public Logins(Clients clients, Tokens tokens, Duration failureDelay) {
    this.clients = clients;
    this.tokens = tokens;
    this.failureDelay = failureDelay;
  }

  /** With no clients, for listeners that are all anonymous. */
  public static Logins nobody() {
    Clients none = new Clients();
    return new Logins(
        none,
        new Tokens(Hashes.random(), Duration.ofHours(1), MachineClock.system()::now, none),
        Duration.ZERO);
  }

  public Tokens tokens() {
    return tokens;
  }

  /** The failed logins since the start. */
  public long failures() {
    return failures.sum();
  }

  /**
   * Completes with the principal, or empty if the credential names nobody on the list. Fails with a
   * {@link Refusal} if it names a client and is wrong.
   */
  CompletableFuture<Optional<Principal>> identify(Credential credential) {
    ClientEntry named = null;
    if (credential instanceof Credential.Password password) {
      return identify(password.name(), password.secret());
    } else if (credential instanceof Credential.Bearer bearer) {
      String[] pair = bearer.token().split(":", 2);
      if (pair.length == 2) {
        return identify(pair[0], pair[1]);
      } else if (Tokens.looksIssued(bearer.token())) {
        return verify(bearer.token());
      }
      named = clients.withSecret(bearer.token());
    } else if (credential instanceof Credential.Certificate certificate) {
      named = clients.named(commonName(certificate));
    }
    return CompletableFuture.completedFuture(
        Optional.ofNullable(named).map(entry -> entry.principal));
  }

  /** The client that a credential names, rightly or not; or null. */
  @Nullable ClientEntry namedBy(Credential credential) {
    if (credential instanceof Credential.Password password) {
      return clients.named(password.name());
    }
    if (!(credential instanceof Credential.Bearer bearer)) {
      return null;
    }
    String token = bearer.token();
    int colon = token.indexOf(':');
    if (colon >= 0) {
      return clients.named(token.substring(0, colon));
    }
    return Tokens.looksIssued(token) ? tokens.holderOf(token) : clients.withSecret(token);
  }

  /** Counts and logs a failure, and fails with it after the delay. */
  CompletableFuture<Principal> refuse(Refusal why, Credential credential, String where) {
    if (credential instanceof Credential.None || why.kind().isRetriable()) {
      // No guess was judged; many HTTP clients first ask with nothing.
      return CompletableFuture.failedFuture(why);
    }
    failures.increment();
    if (mayLog()) {
      // An unknown name may be a secret in the wrong field.
      String name =
          credential instanceof Credential.Password password
                  && clients.named(password.name()) != null
              ? password.name()
              : "?";
      LOG.warn(
          "A login failed: {} client={} reason={} failures_since_start={}",
          where,
          name,
          why.reason(),
          failures.sum());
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

  private CompletableFuture<Optional<Principal>> identify(String name, String secret) {
    ClientEntry entry = clients.named(name);
    if (entry == null) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    return passwords
        .check(entry, secret)
        .thenCompose(
            right ->
                right && !entry.isEnded()
                    ? CompletableFuture.completedFuture(Optional.of(entry.principal))
                    : CompletableFuture.failedFuture(wrongSecret()));
  }

  private CompletableFuture<Optional<Principal>> verify(String token) {
    try {
      return CompletableFuture.completedFuture(Optional.ofNullable(tokens.verify(token)));
    } catch (Refusal expired) {
      return CompletableFuture.failedFuture(expired);
    }
  }

  private synchronized boolean mayLog() {
    if (System.nanoTime() - periodStartNanos >= LOG_PERIOD_NANOS) {
      periodStartNanos = System.nanoTime();
      linesThisPeriod = 0;
    }
    linesThisPeriod = Math.min(linesThisPeriod + 1, LOG_LINES_A_PERIOD + 1);
    return linesThisPeriod <= LOG_LINES_A_PERIOD;
  }

  private static String commonName(Credential.Certificate credential) {
    try {
      List<Rdn> parts =
          new LdapName(credential.certificate().getSubjectX500Principal().getName()).getRdns();
      List<String> names =
          parts.stream()
              .filter(part -> part.getType().equals("CN"))
              .map(part -> part.getValue().toString())
              .toList();
      return names.size() == 1 ? names.get(0) : "";
    } catch (InvalidNameException e) {
      return "";
    }
  }
}
