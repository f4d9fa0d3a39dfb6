package io.headwater.core.fit.convert;

import io.headwater.core.shape.FitRules;
import io.headwater.core.time.EpochUnit;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Tells {@code suggest} which unit fitting would guess for a number. */
public final class UnitGuess {
  private static final EpochConverter WHENEVER_RECEIVED =
      new EpochConverter(
          new FieldTimeRules(FitRules.PLAIN_ROUTE, FieldTimeRules.Scope.ANY_FIELD),
          new TimeContext(0, false, false, false));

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
