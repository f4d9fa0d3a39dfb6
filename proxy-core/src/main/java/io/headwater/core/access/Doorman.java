package io.headwater.core.access;

import io.headwater.core.ingest.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.Refusal;
import java.security.cert.X509Certificate;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** Applies one listener's rules on who comes in. Thread-safe; no call blocks. */
public final class Doorman {
  private static final CompletableFuture<Principal> ANYBODY =
      CompletableFuture.completedFuture(Principal.ANONYMOUS);

  private final Endpoint endpoint;
  private final Logins logins;
  private final Seats seats;

  public Doorman(Endpoint endpoint, Logins logins, Seats seats) {
    this.endpoint = endpoint;
    this.logins = logins;
    this.seats = seats;
  }

  /** Lets anybody in, with no TLS. */
  public static Doorman open(Address address, Limits limits) {
    return new Doorman(
        Endpoint.open(address),
        Logins.nobody(),
        new Seats(limits.connections(), limits.connectionsPerAddress()));
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  public Tokens tokens() {
    return logins.tokens();
  }

  /** The connections of all listeners. */
  public Seats seats() {
    return seats;
  }

  /**
   * Signs a sender in. The future completes on any thread, and at once where it can. It fails with
   * a {@link Refusal}: UNAUTHENTICATED, after a delay that slows guessing, or a retriable one. Read
   * no more from the connection meanwhile.
   *
   * <p>A certificate that names a client decides. On an anonymous listener, credentials that name
   * nobody on the list are ignored, since much firmware sends a default user.
   *
   * @param session null with no TLS
   * @param remote the sender's address, for the log
   */
  public CompletableFuture<Principal> signIn(
      Credential presented, @Nullable SSLSession session, String remote) {
    X509Certificate certificate = peerCertificate(session);
    if (certificate == null) {
      return signIn(presented, remote);
    }
    Credential byCertificate = new Credential.Certificate(certificate);
    return logins
        .identify(byCertificate)
        .thenCompose(
            named ->
                named
                    .map(CompletableFuture::completedFuture)
                    .orElseGet(
                        () ->
                            signIn(
                                presented instanceof Credential.None ? byCertificate : presented,
                                remote)));
  }

  /**
   * The name of the listed client that a credential claims to be, or empty. It proves nothing. An
   * unknown name is not given back, since it may be a secret in the wrong field.
   */
  public String clientNamedBy(Credential credential) {
    Membership named = logins.namedBy(credential);
    return named == null ? "" : named.client.name();
  }

  private CompletableFuture<Principal> signIn(Credential credential, String remote) {
    if (credential instanceof Credential.None || !endpoint.takesSecrets()) {
      String reason =
          endpoint.takesSecrets()
              ? "this listener needs credentials"
              : "this listener takes no secrets without TLS";
      return nobody(new Refusal(Refusal.Kind.UNAUTHENTICATED, reason), credential, remote);
    }
    return logins
        .identify(credential)
        .exceptionallyCompose(
            failure ->
                logins
                    .refuse(Refusal.from(failure), credential, where(remote))
                    .thenApply(Optional::of))
        .thenCompose(
            named ->
                named
                    .map(CompletableFuture::completedFuture)
                    .orElseGet(() -> nobody(Logins.wrong(), credential, remote)));
  }

  private CompletableFuture<Principal> nobody(Refusal why, Credential credential, String remote) {
    return endpoint.anonymous() ? ANYBODY : logins.refuse(why, credential, where(remote));
  }

  private String where(String remote) {
    return "listener=" + endpoint.address() + " from=" + remote;
  }

  private @Nullable X509Certificate peerCertificate(@Nullable SSLSession session) {
    Tls tls = endpoint.tls();
    if (session == null || tls == null || !tls.asksForCertificates()) {
      return null;
    }
    try {
      return (X509Certificate) session.getPeerCertificates()[0];
    } catch (SSLPeerUnverifiedException sentNone) {
      return null;
    }
  }
}
