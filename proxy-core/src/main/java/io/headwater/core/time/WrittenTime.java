package io.headwater.core.time;

import java.time.LocalDateTime;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/**
 * A date or a time as its sender wrote it, not yet placed in a zone.
 *
 * @param local with 24:00 as the next day's midnight
 * @param zone the offset or region that it names, if any
 * @param zoneName a name such as {@code BST}, if it has one and no {@code zone}
 * @param centuryGuessed whether its year had fewer than four digits
 */
public record WrittenTime(
    LocalDateTime local,
    Kind kind,
    @Nullable ZoneId zone,
    @Nullable String zoneName,
    boolean centuryGuessed) {

  /** The kind of time of day that the text has, if any. */
  public enum Kind {
    DATE_ONLY,
    DATE_AND_TIME,
    /** Second 60, which is held as second 59. */
    LEAP_SECOND
  }

  public WrittenTime(LocalDateTime local, @Nullable ZoneId zone) {
    this(local, Kind.DATE_AND_TIME, zone, null, false);
  }
}
