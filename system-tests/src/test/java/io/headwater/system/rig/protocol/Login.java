package io.headwater.system.rig.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;

/** What a client shows to sign in. Each client puts it where its protocol has it. */
public sealed interface Login {
  Login NONE = new None();

  record None() implements Login {}

  record Password(String name, String secret) implements Login {
    public String basic() {
      return Base64.getEncoder().encodeToString((name + ":" + secret).getBytes(UTF_8));
    }
  }

  record Token(String text) implements Login {}

  record Certificate(Path cert, Path key) implements Login {}

  /** As HTTP and gRPC have it. */
  default Map<String, String> headers() {
    if (this instanceof Password password) {
      return Map.of("Authorization", "Basic " + password.basic());
    }
    return this instanceof Token token
        ? Map.of("Authorization", "Bearer " + token.text())
        : Map.of();
  }
}
