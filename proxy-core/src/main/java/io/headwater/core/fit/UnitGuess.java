package io.headwater.core.fit;

import io.headwater.core.shape.FitRules;
import io.headwater.core.time.EpochUnit;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** The fitter's guess at a number's unit, for those who must foresee it. */
public final class UnitGuess {
  private static final TimeNumbers WHENEVER_RECEIVED =
      new TimeNumbers(
          new TimeKeys(FitRules.PLAIN_ROUTE, TimeKeys.Scope.ANY_FIELD),
          new Arrival(0, false, false, false));

  private UnitGuess() {}

  /** Null unless the number fits a TIMESTAMP with no {@code time_unit}. */
  public static @Nullable EpochUnit of(BigDecimal number) {
    try {
      WHENEVER_RECEIVED.time(number);
      return WHENEVER_RECEIVED.guess(number);
    } catch (Misfit notATime) {
      return null;
    }
  }
}
