package io.headwater.core.auth;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.cert.X509Certificate;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** The credential that a sender presented. No {@code toString} here prints a secret. */
public sealed interface Credential {
  /** The sender presented no credential. */
  record None() implements Credential {}

  /** An MQTT user, HTTP Basic, or Kafka's SASL PLAIN. */
  record Password(String name, String secret) implements Credential {
    @Override
    public String toString() {
      return "a password";
    }
  }

  /** A token that this gateway issued, a generated secret alone, or {@code name:secret}. */
  record Bearer(String token) implements Credential {
    @Override
    public String toString() {
      return "a bearer token";
    }
  }

  /** A certificate that the TLS handshake has checked. Its common name is the client's name. */
  record Certificate(X509Certificate certificate) implements Credential {}

  /** Reads an Authorization header. A malformed header gives a token that matches no client. */
  static Credential ofAuthorization(@Nullable String header) {
    if (header == null) {
      return new None();
    }
    String[] parts = header.strip().split("\\s+", 2);
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
      return new Bearer(parts[1]);
    }
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
      try {
        String[] pair = new String(Base64.getDecoder().decode(parts[1]), UTF_8).split(":", 2);
        return new Password(pair[0], pair.length == 2 ? pair[1] : "");
      } catch (IllegalArgumentException notBase64) {
        return new Bearer("");
      }
    }
    return new Bearer("");
  }
}
