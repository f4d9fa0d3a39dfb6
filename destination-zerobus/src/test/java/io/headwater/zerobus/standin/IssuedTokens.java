package io.headwater.zerobus.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The tokens that have been minted. Each is as long as a JWT that is signed with RS256. */
final class IssuedTokens {
  private static final int SIGNATURE_BYTES = 256;
  private static final String HEADER =
      encode(JsonObject.of("kid", "5e".repeat(32), "typ", "at+jwt", "alg", "RS256"));

  private record Grant(String scope, long expiryNanos) {}

  private final Map<String, Grant> grantByAuthorization = new HashMap<>();
  private final Random random = new Random();
  private int minted;
  Duration lifetime = Duration.ofHours(1);

  /** Unless it is 0, tokens are random text of about this length. */
  int opaqueLength;

  int minted() {
    return minted;
  }

  /** The table that the header's token is for, or null if the token is unknown or has expired. */
  @Nullable String scope(@Nullable String authorization) {
    Grant grant = grantByAuthorization.get(authorization);
    return grant == null || grant.expiryNanos() - System.nanoTime() < 0 ? null : grant.scope();
  }

  void expireAll() {
    grantByAuthorization.clear();
  }

  /** A token for a table repeats the privileges that were asked for. */
  TokenAnswer mint(String scope, @Nullable String privileges) {
    long now = Instant.now().getEpochSecond();
    JsonObject claims =
        new JsonObject()
            .put("client_id", ZerobusStandIn.CLIENT_ID)
            .put("scope", "all-apis")
            .put("iss", "https://dbc-a1b2c3d4-e5f6.cloud.databricks.com/oidc")
            .put("aud", JsonArray.of("1234567890123456"))
            .put("sub", ZerobusStandIn.CLIENT_ID)
            .put("iat", now)
            .put("exp", now + lifetime.toSeconds())
            .put("jti", UUID.randomUUID().toString());
    if (privileges != null) {
      claims.put("authorization_details", new JsonArray(privileges));
    }
    byte[] signature = new byte[opaqueLength == 0 ? SIGNATURE_BYTES : opaqueLength * 3 / 4];
    random.nextBytes(signature);
    String token =
        (opaqueLength == 0 ? HEADER + "." + encode(claims) + "." : "") + encode(signature);
    minted++;
    grantByAuthorization.put(
        "Bearer " + token, new Grant(scope, System.nanoTime() + lifetime.toNanos()));
    return new TokenAnswer(
        200,
        new JsonObject()
            .put("access_token", token)
            .put("scope", "all-apis")
            .put("token_type", "Bearer")
            .put("expires_in", lifetime.toSeconds())
            .encode());
  }

  private static String encode(JsonObject json) {
    return encode(json.encode().getBytes(UTF_8));
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }
}
