package io.headwater.core.derive;

import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code derived_tables}.
 *
 * @param by the columns whose values make a series
 * @param ignored the columns that are neither summarized nor compared
 * @param destinations as in {@link io.headwater.core.route.Route}, except that none means all
 */
public record DerivedTable(
    TableName table,
    TableName from,
    List<String> by,
    List<String> ignored,
    Rule rule,
    List<String> destinations,
    Priority priority) {

  public static final String COUNT = "count";

  /** The ends of the names of a number's columns in a window's row. */
  public static final List<String> STATISTICS = List.of("_min", "_max", "_mean", "_last");

  /** How the rows are made. */
  public sealed interface Rule {}

  /**
   * A row for each series and window.
   *
   * @param grace includes that of the windows which feed it
   * @param rowSpan the length of those windows, or zero
   */
  public record Windows(Duration every, Duration grace, Duration rowSpan) implements Rule {
    public Windows(Duration every, Duration grace) {
      this(every, grace, Duration.ZERO);
    }
  }

  /** The source's rows that differ enough from the last one sent. Names match in any case. */
  public record Deadband(SortedMap<String, Band> bands, @Nullable Duration atLeastEvery)
      implements Rule {}

  /** No rows. A removed table keeps its cursor in this way for as long as it has dead letters. */
  record Retired() implements Rule {}

  /** How far a number may move unsent: an amount, or a percentage of the last value sent. */
  public record Band(BigDecimal width, boolean isPercent) {
    boolean isExceeded(BigDecimal sent, BigDecimal value) {
      BigDecimal allowed = isPercent ? sent.abs().multiply(width).movePointLeft(2) : width;
      return value.subtract(sent).abs().compareTo(allowed) > 0;
    }

    @Override
    public String toString() {
      return width.toPlainString() + (isPercent ? "%" : "");
    }
  }

  static DerivedTable retired(TableName table, TableName from) {
    return new DerivedTable(
        table, from, List.of(), List.of(), new Retired(), List.of(), Priority.NORMAL);
  }

  boolean isRetired() {
    return rule instanceof Retired;
  }

  /** Its name where it counts as a destination. */
  public String name() {
    return table.name();
  }

  /** What it does, for an operator. */
  public String describe() {
    String series = by.isEmpty() ? "" : ", by " + String.join(", ", by);
    if (rule instanceof Deadband deadband) {
      return "the changes of " + String.join(", ", deadband.bands().keySet()) + series;
    }
    long millis = ((Windows) rule).every().toMillis();
    String seconds = BigDecimal.valueOf(millis, 3).stripTrailingZeros().toPlainString();
    return "windows of " + seconds + " s" + series;
  }
}
