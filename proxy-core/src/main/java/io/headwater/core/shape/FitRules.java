package io.headwater.core.shape;

import io.headwater.core.model.SystemColumn;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.TimePattern;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a route says about fitting its rows to a table.
 *
 * @param routed false if the sender named the table, by header, path or source
 * @param timeField the top-level field of the shaped row that holds the event's time. If it is set,
 *     the unit and the pattern apply to it alone; if not, to every time and date of the row.
 * @param timeUnit the unit of times that are numbers
 * @param timePattern the pattern of times and dates that are text and not ISO 8601
 * @param timeZone the zone of times that are written without one
 * @param dropUnknown whether a field that the table lacks is dropped, and counted
 * @param systemColumns the system columns to fill even if the table is not known to have them
 * @param fieldOffsets by column, the offset that its name in a CSV header states
 */
public record FitRules(
    boolean routed,
    @Nullable String timeField,
    @Nullable EpochUnit timeUnit,
    @Nullable TimePattern timePattern,
    @Nullable ZoneId timeZone,
    boolean dropUnknown,
    Set<SystemColumn> systemColumns,
    Map<String, ZoneOffset> fieldOffsets) {
  public static final FitRules NO_ROUTE =
      new FitRules(false, null, null, null, null, false, Set.of());
  public static final FitRules PLAIN_ROUTE =
      new FitRules(true, null, null, null, null, false, Set.of());

  public FitRules(
      boolean routed,
      @Nullable String timeField,
      @Nullable EpochUnit timeUnit,
      @Nullable TimePattern timePattern,
      @Nullable ZoneId timeZone,
      boolean dropUnknown,
      Set<SystemColumn> systemColumns) {
    this(routed, timeField, timeUnit, timePattern, timeZone, dropUnknown, systemColumns, Map.of());
  }

  FitRules withFieldOffsets(Map<String, ZoneOffset> offsets) {
    return new FitRules(
        routed, timeField, timeUnit, timePattern, timeZone, dropUnknown, systemColumns, offsets);
  }

  /** These rules, with another's keys for times. */
  public FitRules withTimesOf(FitRules other) {
    return new FitRules(
        routed,
        other.timeField,
        other.timeUnit,
        other.timePattern,
        other.timeZone,
        dropUnknown,
        systemColumns,
        fieldOffsets);
  }
}
