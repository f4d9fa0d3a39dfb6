package io.headwater.core.fit.convert;

import io.headwater.core.time.RepeatedHour;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * When and how a record arrived, as far as that limits the times it can hold. Times are in seconds
 * since 1970.
 *
 * @param clockIsSet if not, nothing is judged by its nearness to the receipt
 * @param isUpload whether its message is known to have held older records too
 * @param byZerobusApi whether its sender may be writing Zerobus's own encoding
 */
public record TimeContext(
    long receivedMicros, boolean clockIsSet, boolean isUpload, boolean byZerobusApi) {
  static final long YEAR_2000 = 946_684_800L;

  private static final long DAY = TimeUnit.DAYS.toSeconds(1);

  /** The date of this release. No record was received much earlier, whatever the clock showed. */
  private static final long RELEASE = LocalDate.of(2026, 12, 31).toEpochDay() * DAY;

  private static final long TEN_YEARS = 3653 * DAY;
  private static final long NEAR = 2 * DAY;

  /** Whether the time is plausible enough to be the result of a guess. */
  boolean isPlausible(long time) {
    return time >= YEAR_2000 && time <= latest();
  }

  /** Whether the time is from ten years before this release up to {@link #latest}. */
  boolean isRecent(long time) {
    return time >= RELEASE - TEN_YEARS && time <= latest();
  }

  /** Whether the time is that of the receipt, give or take any zone's offset. */
  boolean isNear(long time) {
    return clockIsSet && Math.abs(time - received()) <= NEAR;
  }

  /** The latest time that a guess may give: ten years after the receipt or the release. */
  long latest() {
    return Math.max(received(), RELEASE) + TEN_YEARS;
  }

  /** The offset of a time that the clocks show twice, or null if it could be either. */
  @Nullable ZoneOffset offsetIn(RepeatedHour hour, LocalDateTime time) {
    if (!clockIsSet) {
      return null;
    } else if (hour.isSurelyInFirstPass(time, received())) {
      return hour.change().getOffsetBefore();
    }
    return !isUpload && hour.isLiveInSecondPass(time, received())
        ? hour.change().getOffsetAfter()
        : null;
  }

  private long received() {
    return TimeUnit.MICROSECONDS.toSeconds(receivedMicros);
  }
}
