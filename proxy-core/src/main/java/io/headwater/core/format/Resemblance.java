package io.headwater.core.format;

/** What speaks for a format when {@code suggest} guesses a sample's. It tries the last first. */
public enum Resemblance {
  NONE,
  /** The sample is text, and is tried in this format if it is not JSON. */
  PLAIN_TEXT,
  /** The format is the default one. */
  DEFAULT,
  /** The sample begins as this format does, so neither text nor the default is tried. */
  SYNTAX,
  /** The sample may be this format's use of a more general syntax. */
  VOCABULARY,
  /** The source names the format, so no other is tried. */
  SOURCE,
  /** Source and sample both show it, so it holds even if the sample cannot be decoded alone. */
  CERTAIN;

  /** {@link #PLAIN_TEXT}, unless the sample begins as a JSON object or array does. */
  public static Resemblance ofText(String text) {
    return text.startsWith("{") || text.startsWith("[") ? NONE : PLAIN_TEXT;
  }
}
