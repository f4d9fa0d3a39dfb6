package io.headwater.local.sql;

import io.headwater.core.destination.database.QueryException;
import io.headwater.core.text.Text;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells DuckDB's failures apart. Its driver gives no codes, so this goes by their text. */
public final class DuckDbErrors {
  private static final Pattern DAMAGE =
      Pattern.compile(
          "Data Corruption Error|Corrupt (database|WAL) file|Could not read enough bytes"
              + "|is not a valid DuckDB database file|WAL does not match database file");

  /** Matches the start of a storage error. A query can put any text in an error, but not there. */
  private static final Pattern FROM_STORAGE =
      Pattern.compile("(Data Corruption|IO|FATAL) Error|the local database in ");

  /** Matches DuckDB's quote of the statement, which is our rewrite and not what was typed. */
  private static final Pattern EXCERPT = Pattern.compile("(?s)\n\n(LINE \\d+|Stack Trace):.*");

  private static final Pattern DRIVER_PREAMBLE =
      Pattern.compile("(?s).*closed pending query result\nError: ");

  private DuckDbErrors() {}

  public static boolean isDamage(Throwable failure) {
    return DAMAGE.matcher(String.valueOf(failure.getMessage())).find();
  }

  public static boolean isDamageFoundByQuery(QueryException failure) {
    return FROM_STORAGE.matcher(String.valueOf(failure.getMessage())).lookingAt()
        && isDamage(failure);
  }

  public static boolean isDiskFull(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    return message.contains("No space left on device") || message.contains("quota exceeded");
  }

  /** Whether a checkpoint failed because a query is running. */
  public static boolean isBusy(Throwable failure) {
    return String.valueOf(failure.getMessage()).contains("Cannot CHECKPOINT");
  }

  public static boolean isOutOfMemory(Throwable failure) {
    return String.valueOf(failure.getMessage()).contains("Out of Memory Error");
  }

  /** The cause of a failure, without what the driver adds around it. */
  public static String oneLine(Throwable failure) {
    String message =
        failure instanceof SQLException ? String.valueOf(failure.getMessage()) : failure.toString();
    Matcher preamble = DRIVER_PREAMBLE.matcher(message);
    String own = preamble.lookingAt() ? message.substring(preamble.end()) : message;
    String cause = EXCERPT.matcher(Text.shorten(own, QueryException.MAX_CHARS)).replaceFirst("");
    return cause.strip().replaceAll("\\s*\n\\s*", " ");
  }
}
