package io.headwater.core.watch;

import java.util.Locale;

/** The ways in which something that was acknowledged reaches neither a row nor a dead letter. */
public enum Omission {
  /** A message that a route ignores, or that holds no data by its protocol's rules. */
  IGNORED("ignored"),
  /** A record that its route's filter took out. */
  FILTERED("filtered"),
  /** A message with no payload, or a batch of nothing. */
  EMPTY("empty"),
  /** A line of text that is no reading, such as a title, units, a total or a comment. */
  SKIPPED_LINES("lines skipped"),
  /** A repeat of a message that is already stored. */
  DUPLICATE("duplicate"),
  /** A record that found the queue full under {@code when_full: drop_new}. */
  DROPPED_WHEN_FULL("dropped by drop_new"),
  /** A field that its table lacks, under {@code drop_unknown}; once for each destination. */
  DROPPED_FIELDS("fields dropped by drop_unknown"),
  CREDENTIALS_LEFT_OUT("credentials left out");

  private final String phrase;

  Omission(String phrase) {
    this.phrase = phrase;
  }

  /** The omission's name in JSON and in metrics. */
  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The words that follow the omission's count in a sentence. */
  public String phrase() {
    return phrase;
  }
}
