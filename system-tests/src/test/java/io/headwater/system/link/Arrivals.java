package io.headwater.system.link;

import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/** Tells the rows that reach the stand-in for the first time from repeats. Thread-safe. */
final class Arrivals {
  /**
   * Totals since the start.
   *
   * @param bytes those of the new rows, as JSON or as the Arrow messages that brought them
   * @param tables those that have had a row
   */
  record Totals(long rows, long repeats, long bytes, int tables) {}

  private final Map<String, BitSet> seen = new HashMap<>();
  private long rows;
  private long repeats;
  private long jsonBytes;

  synchronized void arrive(StoredRow row) {
    BitSet numbers = seen.computeIfAbsent(row.table(), table -> new BitSet());
    int number = Pumps.numberOf(row.json());
    if (numbers.get(number)) {
      repeats++;
    } else {
      numbers.set(number);
      rows++;
      jsonBytes += row.isArrow() ? 0 : row.json().length();
    }
  }

  /** Repeats take their part of {@code arrowBytes}, which is all that has come as Arrow. */
  synchronized Totals totals(long arrowBytes) {
    long newArrowBytes = arrowBytes * rows / Math.max(1, rows + repeats);
    return new Totals(rows, repeats, jsonBytes + newArrowBytes, seen.size());
  }
}
