package io.headwater.core.format.influx;

import io.headwater.core.model.Refusal;
import io.headwater.core.text.Text;
import io.headwater.core.time.EpochMicros;
import io.headwater.core.value.NumberSyntax;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reads a line's time. A precision that looks wrong is refused and never guessed, because the
 * nanoseconds of a clock that started at 1970 look like today's milliseconds half an hour later.
 *
 * @param ofSender the precision that the sender states, or null
 * @param ofRoute the route's, or null. It overrules a stated one only to give a plausible time, so
 *     that it can heal a sender's mistake without spoiling the times of the route's other senders.
 */
record LineTimes(@Nullable Precision ofSender, @Nullable Precision ofRoute) {
  private static final long YEAR_1971 = EpochMicros.ofMonth(1971, 1);

  long toMicros(String text) throws Refusal {
    long count = count(text);
    Precision plausible = Precision.plausibleFor(count);
    Precision precision = Objects.requireNonNullElse(ofSender, Precision.NANOSECONDS);
    if (precision != plausible && ofRoute != null && (ofSender == null || ofRoute == plausible)) {
      precision = ofRoute;
    }
    if (plausible != null && precision != plausible) {
      throw wrong(
          text,
          "is far from the present in %s, and near it in %s: set precision to %2$s in a route"
              .formatted(precision.label(), plausible.label()));
    }
    long micros = precision.toMicros(count);
    if (micros < EpochMicros.YEAR_1 || micros >= EpochMicros.YEAR_10000) {
      throw wrong(text, "is not in the years 1 to 9999 in " + precision.label());
    }
    if (ofSender == null && ofRoute == null && Math.abs(micros) < YEAR_1971) {
      String advice = "set the sender's clock, leave the time out, or set precision in a route";
      throw wrong(text, "is within a year of the start of 1970 in ns: " + advice);
    }
    return micros;
  }

  private static long count(String text) throws Refusal {
    if (!NumberSyntax.WHOLE.matches(text)) {
      throw wrong(text, "is no whole number; commas, and not spaces, go between fields");
    }
    try {
      return Long.parseLong(text);
    } catch (NumberFormatException e) {
      throw wrong(text, "is outside the range of a 64-bit integer");
    }
  }

  private static Refusal wrong(String text, String why) {
    return Refusal.undecodable("the time " + Text.quote(text) + " " + why);
  }
}
