package io.headwater.core.ddl;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An operator's credentials, which stand in for the gateway's. No message shows a secret. */
public sealed interface OperatorLogin {
  /** The start of the names of the variables that hold them. */
  String VARIABLE = "HEADWATER_OPERATOR_";

  /** A personal or OAuth access token. */
  record Bearer(String token) implements OperatorLogin {
    @Override
    public String toString() {
      return "a token";
    }
  }

  /** An OAuth client. */
  record OauthClient(String id, String secret) implements OperatorLogin {
    @Override
    public String toString() {
      return id;
    }
  }

  /** A service account's key file. */
  record JsonKey(String json) implements OperatorLogin {
    @Override
    public String toString() {
      return "a key";
    }
  }

  /** Null if no variable is set. Throws IllegalArgumentException, with advice. */
  static @Nullable OperatorLogin fromEnvironment(Map<String, String> environment) {
    Map<String, String> values = new HashMap<>();
    for (String key : List.of("token", "client_id", "client_secret")) {
      String value = environment.getOrDefault(VARIABLE + key.toUpperCase(Locale.ROOT), "").strip();
      if (!value.isEmpty()) {
        values.put(key, value);
      }
    }
    String form = "set either %1$sTOKEN, or %1$sCLIENT_ID and %1$sCLIENT_SECRET";
    return values.isEmpty() ? null : of(values, form.formatted(VARIABLE));
  }

  /** Reads a file's text. Throws IllegalArgumentException, with advice. */
  static OperatorLogin parse(String text) {
    String form =
        "give one token, the two lines client_id=... and client_secret=..., or a service"
            + " account's key";
    if (text.strip().startsWith("{")) {
      return new JsonKey(text);
    }
    Pattern setting =
        Pattern.compile("(?i)(token|client_id|client_secret)\\s*[=:]\\s*([\"']?)(.*)\\2");
    Map<String, String> values = new HashMap<>();
    for (String line : text.lines().map(String::strip).toList()) {
      Matcher named = setting.matcher(line);
      String key = named.matches() ? named.group(1).toLowerCase(Locale.ROOT) : "token";
      boolean isBlank = line.isEmpty() || line.startsWith("#");
      if (!isBlank && values.put(key, named.matches() ? named.group(3) : line) != null) {
        throw new IllegalArgumentException(form);
      }
    }
    return of(values, form);
  }

  private static OperatorLogin of(Map<String, String> values, String form) {
    String token = values.get("token");
    String id = values.get("client_id");
    String secret = values.get("client_secret");
    // Java's own refusal of an odd header would quote the token.
    if (token != null && values.size() == 1 && token.matches("[\\w.~+/=-]+")) {
      return new Bearer(token);
    } else if (token == null && id != null && secret != null) {
      return new OauthClient(id, secret);
    }
    throw new IllegalArgumentException(form);
  }
}
