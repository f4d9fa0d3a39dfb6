package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.headwater.core.queue.RecordCounts;
import org.jspecify.annotations.Nullable;

/**
 * One destination, with the sums and the worst health of its tables.
 *
 * @param uplinkMonth null until the clock has once been set
 * @param budget null without a {@code monthly_budget}
 * @param storage null unless the destination is a database on this machine
 * @param derived null unless it is a derived table
 */
public record DestinationStatus(
    String name,
    String type,
    @JsonUnwrapped RecordCounts counts,
    boolean paused,
    @JsonUnwrapped DeliveryStatus delivery,
    long uplinkBytes,
    long uplinkBytesMonth,
    @Nullable String uplinkMonth,
    long uplinkForecastBytes,
    boolean uplinkForecastKnown,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable BudgetStatus budget,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Storage storage,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Derived derived) {

  /**
   * A derived table's source and state.
   *
   * @param series those that a deadband remembers
   * @param overflows the windows closed early or series forgotten at the limit, since the start
   */
  public record Derived(
      String from, long openWindows, long series, long stateBytes, long overflows) {}

  /** The bytes left in the budget, and how long records must wait if none are left. */
  public record BudgetStatus(long monthlyBytes, long availableBytes, long waitSeconds) {}

  /** The size and limits of the local database, and the rows that each limit has deleted. */
  public record Storage(
      long usedBytes,
      @Nullable Long maxBytes,
      @Nullable Long retentionSeconds,
      long deletedByRetention,
      long deletedByMaxSize) {}
}
