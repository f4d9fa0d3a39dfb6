package io.headwater.local;

import io.headwater.core.text.Text;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A query was refused or failed. The message is one line for the person who wrote it. */
public final class QueryException extends Exception {
  private static final long serialVersionUID = 1L;
  private static final int MAX_CHARS = 1000;

  /** DuckDB quotes the statement, which is ours rather than the one that was typed. */
  private static final Pattern EXCERPT = Pattern.compile("(?s)\n\n(LINE \\d+|Stack Trace):.*");

  private static final Pattern DRIVER_PREAMBLE =
      Pattern.compile("(?s).*closed pending query result\nError: ");

  QueryException(String message) {
    super(Text.printable(Text.shorten(message, MAX_CHARS)), null, false, false);
  }

  static String oneLine(Throwable failure) {
    String message =
        failure instanceof SQLException ? String.valueOf(failure.getMessage()) : failure.toString();
    Matcher preamble = DRIVER_PREAMBLE.matcher(message);
    String own = preamble.lookingAt() ? message.substring(preamble.end()) : message;
    return EXCERPT
        .matcher(Text.shorten(own, MAX_CHARS))
        .replaceFirst("")
        .strip()
        .replaceAll("\\s*\n\\s*", " ");
  }
}
