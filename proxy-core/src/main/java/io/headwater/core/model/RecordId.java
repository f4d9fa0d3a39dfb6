package io.headwater.core.model;

import java.util.UUID;

/**
 * A record's identity, which no resend, replay, salvage or import changes.
 *
 * @param origin random for each start of a process, so that clones of one disk cannot collide
 */
public record RecordId(UUID origin, long counter) {
  public RecordId plus(long records) {
    return new RecordId(origin, counter + records);
  }

  @Override
  public String toString() {
    return origin + ":" + counter;
  }
}
