package io.headwater.core.route;

/** One value that lets a record pass a route's filter. */
public record FilterValue(Kind kind, String text) {
  /** How a field is compared. With any kind, a field that is spelled like the text passes. */
  public enum Kind {
    /** Any value but null. */
    ANY,
    /** Null, or no such field. */
    NULL,
    /** The boolean true, or the word in any letter case. */
    TRUE,
    /** The boolean false, or the word in any letter case. */
    FALSE,
    /** An equal number, even if it is sent as text. */
    NUMBER,
    /** A string with the same text, or a number that is equal to the text. */
    TEXT
  }
}
