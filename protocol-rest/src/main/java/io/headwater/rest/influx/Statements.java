package io.headwater.rest.influx;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The statements that a client of version 1 sends to {@code /query} before it writes. */
public final class Statements {
  private static final Pattern CREATE =
      Pattern.compile(
          "(?i)\\s*+CREATE\\s++DATABASE\\s++(?:\"(?:[^\"\\\\]|\\\\.)*+\"|[^\\s\";]++)[\\s;]*+");
  private static final Pattern SHOW = Pattern.compile("(?i)\\s*+SHOW\\s++DATABASES[\\s;]*+");

  private Statements() {}

  /** The JSON that answers a statement, or null. A database is only a name, so none is kept. */
  public static @Nullable String answer(String statement) {
    if (CREATE.matcher(statement).matches()) {
      return "{\"results\":[{}]}";
    }
    return SHOW.matcher(statement).matches()
        ? "{\"results\":[{\"series\":[{\"name\":\"databases\",\"columns\":[\"name\"]}]}]}"
        : null;
  }
}
