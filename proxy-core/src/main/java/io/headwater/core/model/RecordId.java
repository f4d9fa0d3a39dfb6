package io.headwater.core.model;

import java.util.UUID;

/**
 * A record's identity, which no resend, replay, salvage or import changes.
 *
 * @param origin random for each start of a process, so that clones of one disk cannot collide
 */
public record RecordId(UUID origin, long counter) {
  /** Parses the text of {@link #toString}. Throws IllegalArgumentException for other text. */
  public static RecordId parse(String text) {
    int colon = text.indexOf(':');
    return new RecordId(
        UUID.fromString(text.substring(0, Math.max(0, colon))),
        Long.parseLong(text.substring(colon + 1)));
  }

  public RecordId plus(long records) {
    return new RecordId(origin, counter + records);
  }

  @Override
  public String toString() {
    return origin + ":" + counter;
  }
}
