package io.headwater.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.auth.Credential;
import io.headwater.core.model.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The SASL mechanisms that are offered. With each, the client's first message says it all. */
enum SaslMechanism {
  PLAIN,
  OAUTHBEARER;

  static final List<String> NAMES = Stream.of(values()).map(SaslMechanism::name).toList();

  private static final String AUTH = "\1auth=";

  static @Nullable SaslMechanism named(String name) {
    return NAMES.contains(name) ? valueOf(name) : null;
  }

  Credential read(byte[] message) throws Refusal {
    String text = new String(message, UTF_8);
    return this == PLAIN ? password(text) : token(text);
  }

  /** RFC 4616: whom to act for, the name and the password. */
  private static Credential password(String text) throws Refusal {
    String[] parts = text.split("\0", 3);
    if (parts.length < 3) {
      throw refusal("the PLAIN message is malformed");
    }
    if (!parts[0].isEmpty() && !parts[0].equals(parts[1])) {
      throw refusal("a client cannot act for another");
    }
    return new Credential.Password(parts[1], parts[2]);
  }

  /** RFC 7628: a header, then pairs that each end in 0x01. Extensions are ignored. */
  private static Credential token(String text) throws Refusal {
    int start = text.indexOf(AUTH);
    int end = text.indexOf('\1', start + 1);
    if (start >= 0
        && end >= 0
        && Credential.ofAuthorization(text.substring(start + AUTH.length(), end))
            instanceof Credential.Bearer bearer) {
      return bearer;
    }
    throw refusal("the OAUTHBEARER message has no bearer token");
  }

  private static Refusal refusal(String reason) {
    return new Refusal(Refusal.Kind.UNAUTHENTICATED, reason);
  }
}
