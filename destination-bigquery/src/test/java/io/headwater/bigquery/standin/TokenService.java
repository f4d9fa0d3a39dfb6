package io.headwater.bigquery.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonObject;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.time.Duration;
import java.util.Base64;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** Google's exchange of a signed assertion for an access token, for a key made here. */
public final class TokenService {
  static final KeyPair KEYS = generate();

  final Set<String> valid = new HashSet<>();
  Duration life = Duration.ofHours(1);
  int minted;
  int refusalStatus;
  String refusalBody;

  public static String privateKeyText() {
    return Base64.getEncoder().encodeToString(KEYS.getPrivate().getEncoded());
  }

  void answer(HttpServerRequest request) {
    request.setExpectMultipart(true).endHandler(ignored -> mint(request));
  }

  private void mint(HttpServerRequest request) {
    String assertion = request.getFormAttribute("assertion");
    request.response().putHeader("content-type", "application/json");
    if (refusalBody != null) {
      request
          .response()
          .setStatusCode(refusalStatus)
          .end(refusalBody.replace("ASSERTION", assertion));
    } else if (isSigned(assertion)) {
      String token = "ya29." + Base64.getUrlEncoder().encodeToString(randomBytes(++minted));
      valid.add("Bearer " + token);
      request
          .response()
          .end(JsonObject.of("access_token", token, "expires_in", life.toSeconds()).encode());
    } else {
      request.response().setStatusCode(400).end("{\"error\":\"invalid_grant\"}");
    }
  }

  /** Google's tokens for service accounts have about a thousand characters. */
  private static byte[] randomBytes(int seed) {
    byte[] bytes = new byte[750];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  private static boolean isSigned(String jwt) {
    int dot = jwt.lastIndexOf('.');
    try {
      Signature signature = Signature.getInstance("SHA256withRSA");
      signature.initVerify(KEYS.getPublic());
      signature.update(jwt.substring(0, dot).getBytes(UTF_8));
      return signature.verify(Base64.getUrlDecoder().decode(jwt.substring(dot + 1)));
    } catch (GeneralSecurityException e) {
      return false;
    }
  }

  private static KeyPair generate() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(2048);
      return generator.generateKeyPair();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
