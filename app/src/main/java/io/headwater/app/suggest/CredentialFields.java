package io.headwater.app.suggest;

import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.redact.Credentials;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the fields that are named like credentials, which nothing suggested may send on. */
final class CredentialFields {
  private static final int MAX_KEYS = 100;

  /** These count only for text, since {@code wrong_password} may be a count or a flag. */
  private static final Pattern ENDING =
      Pattern.compile("(?i)[\\w. -]{1,100}(password|passwd|passphrase|secret|api_?key)");

  private CredentialFields() {}

  /** The entries of a {@code drop} that takes them out of these JSON objects. */
  static List<String> keysIn(List<byte[]> objects) {
    Set<String> keys = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (byte[] object : objects) {
      SampleField.forEachKey(
          object,
          (key, value) -> {
            if (keys.size() < MAX_KEYS && isCredential(key, value == JsonToken.VALUE_STRING)) {
              keys.add(key);
            }
          });
    }
    return List.copyOf(keys);
  }

  /** Whether one of these keys ends a path. */
  static boolean isAmong(String path, List<String> keys) {
    String whole = "." + path.toLowerCase(Locale.ROOT);
    return keys.stream().anyMatch(key -> whole.endsWith("." + key.toLowerCase(Locale.ROOT)));
  }

  /** Whether a column would hold a credential that none of these routes asks for by name. */
  static boolean isUnasked(ColumnProfile column, List<Route> routes) {
    return isCredential(column.name(), column.type() == Scalar.STRING)
        && routes.stream()
            .flatMap(CredentialFields::columnsNamedBy)
            .noneMatch(column.name()::equalsIgnoreCase);
  }

  private static boolean isCredential(String name, boolean isText) {
    return Credentials.isListed(name) || (isText && ENDING.matcher(name).matches());
  }

  private static Stream<String> columnsNamedBy(Route route) {
    ShapeRules shaping = route.shaping();
    return Stream.of(
            route.match().captures().stream(),
            shaping.rename().values().stream(),
            shaping.keep().values().stream(),
            shaping.headers().values().stream(),
            shaping.constants().keySet().stream(),
            shaping.computed().keySet().stream(),
            RouteColumns.of(route).stream().map(column -> column.name()))
        .flatMap(names -> names);
  }
}
