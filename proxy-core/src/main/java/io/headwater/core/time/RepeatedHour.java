package io.headwater.core.time;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The stretch that a zone's clocks show twice when they go back. Times are seconds since 1970. */
public record RepeatedHour(ZoneOffsetTransition change) {
  /** How far a live reading's time may be from its receipt. */
  private static final long LIVE_SECONDS = TimeUnit.MINUTES.toSeconds(2);

  /** The repeated hour whose second pass a live reading could show at this instant, or null. */
  public static @Nullable RepeatedHour inSecondPassAt(Instant now, ZoneId zone) {
    ZoneOffsetTransition last =
        zone.getRules().previousTransition(now.plusSeconds(LIVE_SECONDS + 1));
    if (last == null || last.isGap()) {
      return null;
    }
    RepeatedHour hour = new RepeatedHour(last);
    long end = last.toEpochSecond() + hour.length();
    return now.getEpochSecond() <= end + LIVE_SECONDS ? hour : null;
  }

  /** Whether a local time's first pass is near the receipt, and its second is well ahead. */
  public boolean isSurelyInFirstPass(LocalDateTime time, long received) {
    long age = received - time.toEpochSecond(change.getOffsetBefore());
    return age >= -length() / 4 && age < length() / 2;
  }

  /** Whether a local time's second pass is the moment of the receipt. */
  public boolean isLiveInSecondPass(LocalDateTime time, long received) {
    return Math.abs(received - time.toEpochSecond(change.getOffsetAfter())) <= LIVE_SECONDS;
  }

  private long length() {
    return -change.getDuration().toSeconds();
  }
}
