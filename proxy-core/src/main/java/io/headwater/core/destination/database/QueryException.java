package io.headwater.core.destination.database;

import io.headwater.core.text.Text;

/** A query was refused or failed. The message is one line for the person who wrote it. */
public final class QueryException extends Exception {
  private static final long serialVersionUID = 1L;
  public static final int MAX_CHARS = 1000;

  public QueryException(String message) {
    super(Text.printable(Text.shorten(message, MAX_CHARS)), null, false, false);
  }
}
