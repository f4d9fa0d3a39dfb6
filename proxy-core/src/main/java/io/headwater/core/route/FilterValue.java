package io.headwater.core.route;

/** One value that lets a record pass a route's filter. */
public record FilterValue(Kind kind, String text) {
  /** How it is compared. Whatever the kind, a field that is spelled like the text passes. */
  public enum Kind {
    /** Any value but null. */
    ANY,
    /** Null, or no such field. */
    NULL,
    /** The boolean true, or the word in any letter case. */
    TRUE,
    /** The boolean false, or the word in any letter case. */
    FALSE,
    /** An equal number, also one that is sent as text. */
    NUMBER,
    /** An equal number, but text only if it is the same. */
    TEXT
  }
}
