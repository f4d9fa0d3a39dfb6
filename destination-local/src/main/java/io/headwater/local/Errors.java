package io.headwater.local;

import java.util.regex.Pattern;

/** Tells DuckDB's failures apart. Its driver gives no codes, so this goes by their text. */
final class Errors {
  private static final Pattern DAMAGE =
      Pattern.compile(
          "Data Corruption Error|Corrupt (database|WAL) file|Could not read enough bytes"
              + "|is not a valid DuckDB database file|WAL does not match database file");

  /** A query can put any text in an error, but not at its start. */
  private static final Pattern FROM_STORAGE =
      Pattern.compile("(Data Corruption|IO|FATAL) Error|the local database in ");

  private Errors() {}

  static boolean isDamage(Throwable failure) {
    return DAMAGE.matcher(String.valueOf(failure.getMessage())).find();
  }

  static boolean isDamageFoundByQuery(QueryException failure) {
    return FROM_STORAGE.matcher(String.valueOf(failure.getMessage())).lookingAt()
        && isDamage(failure);
  }

  static boolean isDiskFull(Throwable failure) {
    String message = String.valueOf(failure.getMessage());
    return message.contains("No space left on device") || message.contains("quota exceeded");
  }

  /** A query is in a checkpoint's way. */
  static boolean isBusy(Throwable failure) {
    return String.valueOf(failure.getMessage()).contains("Cannot CHECKPOINT");
  }

  static boolean isOutOfMemory(Throwable failure) {
    return String.valueOf(failure.getMessage()).contains("Out of Memory Error");
  }
}
