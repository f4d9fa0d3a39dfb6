package io.headwater.core.uplink;

import java.time.Duration;
import java.time.YearMonth;
import org.jspecify.annotations.Nullable;

/**
 * A destination's use of the uplink, at one moment.
 *
 * @param month null until the clock has once been set
 * @param forecastBytes the month's bytes at its end, or so far while there is no rate to go by
 * @param budgetBytes 0 for no budget
 * @param availableBytes what the budget has allowed and nothing has spent
 * @param untilResumed how long until a spent budget lets records go again; zero if it is not spent
 */
public record UplinkUsage(
    long totalBytes,
    @Nullable YearMonth month,
    long monthBytes,
    long forecastBytes,
    boolean hasForecast,
    long budgetBytes,
    long availableBytes,
    Duration untilResumed) {
  /** The usage of a destination on this machine. */
  public static final UplinkUsage NONE = new UplinkUsage(0, null, 0, 0, true, 0, 0, Duration.ZERO);
}
