package io.headwater.core.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Expiring bearer tokens, as JWTs, since Kafka's OAuth client reads their claims. Thread-safe, and
 * stores no token. A token's signature covers the credential that got it, and ends with that.
 *
 * <p>A token from this boot expires by the monotonic clock. One from an earlier boot expires by the
 * wall clock, and at the latest a lifetime after this boot began, since that clock may be behind.
 */
public final class Tokens {
  private static final String HEADER =
      Hashes.encode("{\"alg\":\"HS256\",\"typ\":\"JWT\"}".getBytes(UTF_8));
  private static final int SIGNATURE_CHARS = 64;
  private static final long MICROS = 1_000_000;

  private final HashFunction hmac;
  private final Duration lifetime;
  private final Supplier<Receipt> clock;
  private final Clients clients;

  public Tokens(byte[] key, Duration lifetime, Supplier<Receipt> clock, Clients clients) {
    this.hmac = Hashing.hmacSha256(key);
    this.lifetime = lifetime;
    this.clock = clock;
    this.clients = clients;
  }

  public Duration lifetime() {
    return lifetime;
  }

  /**
   * A token for a principal that has signed in.
   *
   * @param tables the only tables that the token is good for; none means all of the client's
   */
  public String issue(Principal principal, List<TableName> tables) {
    Receipt now = clock.get();
    JsonObject claims =
        new JsonObject()
            .put("sub", principal.isAnonymous() ? "(anonymous)" : principal.name())
            .put("scope", "all-apis")
            .put("iat", now.wallMicros() / MICROS)
            .put("exp", now.wallMicros() / MICROS + lifetime.toSeconds())
            .put("boot", now.bootId().toString())
            .put("until", now.monotonicMicros() + lifetime.toNanos() / 1000)
            .put("tables", new JsonArray(tables.stream().map(TableName::name).toList()));
    String signed = HEADER + "." + Hashes.encode(claims.encode().getBytes(UTF_8));
    SecretHash boundTo = credentialOf(principal);
    return signed + "." + signature(signed) + (boundTo == null ? "" : binding(signed, boundTo));
  }

  /** A certificate from another CA is not listed, so its tokens end with the client's secret. */
  private @Nullable SecretHash credentialOf(Principal principal) {
    ListedCredential used = principal.credential();
    if (used != null) {
      return used.hash;
    }
    ClientEntry entry = clients.named(principal.name());
    return entry == null ? null : entry.client.secret();
  }

  static boolean looksIssued(String token) {
    return token.startsWith(HEADER + ".");
  }

  /** Whether the text holds a token of the kind that gateways issue, valid or not. */
  public static boolean isIn(String text) {
    return text.contains(HEADER + ".");
  }

  /** Null if the token is not ours or its client is gone. Fails if the token is out of date. */
  @Nullable CompletableFuture<Principal> verify(String token) {
    JsonObject claims = claims(token);
    ClientEntry entry = claims == null ? null : clients.named(claims.getString("sub"));
    if (claims == null || entry == null) {
      return null;
    }
    String signed = token.substring(0, token.lastIndexOf('.'));
    String given = token.substring(signed.length() + 1 + SIGNATURE_CHARS);
    ListedCredential boundTo =
        entry.credentials.stream()
            .filter(one -> one.isGood() && areEqual(given, binding(signed, one.hash)))
            .findFirst()
            .orElse(null);
    // Fail, since on null an anonymous listener would admit the sender without its client's limits.
    if (boundTo == null) {
      return outOfDate("the token is not for the client's present secret");
    }
    if (hasExpired(claims)) {
      return outOfDate("the token has expired");
    }
    List<String> tables = claims.getJsonArray("tables").stream().map(String::valueOf).toList();
    return CompletableFuture.completedFuture(
        tables.isEmpty()
            ? boundTo.principal
            : new Principal(entry, boundTo, new TableGrant(tables)));
  }

  private static CompletableFuture<Principal> outOfDate(String why) {
    return CompletableFuture.failedFuture(
        new Refusal(Refusal.Kind.UNAUTHENTICATED, why + "; get a new one from /oidc/v1/token"));
  }

  /** The client that the token was issued to, even if the token is outdated; or null. */
  @Nullable ClientEntry holderOf(String token) {
    JsonObject claims = claims(token);
    return claims == null ? null : clients.named(claims.getString("sub"));
  }

  /** The token's claims, or null if this gateway did not sign the token. */
  private @Nullable JsonObject claims(String token) {
    int dot = token.lastIndexOf('.');
    String signed = token.substring(0, dot);
    String ours = signature(signed);
    String given = token.substring(dot + 1);
    // The signature is checked first, so that only JSON that this gateway wrote is parsed.
    if (given.length() < ours.length() || !areEqual(given.substring(0, ours.length()), ours)) {
      return null;
    }
    return new JsonObject(new String(Hashes.decode(signed.substring(HEADER.length() + 1)), UTF_8));
  }

  private boolean hasExpired(JsonObject claims) {
    Receipt now = clock.get();
    if (now.bootId().toString().equals(claims.getString("boot"))) {
      return now.monotonicMicros() >= claims.getLong("until");
    }
    return now.wallMicros() / MICROS >= claims.getLong("exp")
        || now.monotonicMicros() / MICROS >= lifetime.toSeconds();
  }

  private String signature(String signed) {
    return hmac.hashString(signed, UTF_8).toString();
  }

  private String binding(String signed, SecretHash credential) {
    return signature(credential.text() + signed);
  }

  private static boolean areEqual(String first, String second) {
    return Hashes.areEqual(first.getBytes(UTF_8), second.getBytes(UTF_8));
  }
}
