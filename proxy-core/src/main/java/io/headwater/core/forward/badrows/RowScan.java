package io.headwater.core.forward.badrows;

import io.headwater.core.destination.Row;
import io.headwater.core.forward.badrows.BatchChoice.Features;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Compares rows with a {@link RowProfile}, up to the first sought row. Runs on the worker. */
final class RowScan {
  /** Further informative features are left for a later batch. */
  private static final int MAX_INFORMATIVE = 8192;

  /** The index of the first row that has each informative feature. */
  private final Map<Long, Integer> informative = new HashMap<>();

  private final List<Integer> unusual = new ArrayList<>();
  private long[] firstRow = {};
  private int end = -1;

  RowScan(List<Row> rows, RowProfile profile, BiPredicate<Row, long[]> isSought)
      throws IOException {
    long[] keys = profile.usualKeys();
    for (int index = 0; index < rows.size() && end < 0; index++) {
      long[] features = RowFeatures.of(rows.get(index).json());
      keys = keys.length == 0 ? RowFeatures.keysOf(features) : keys;
      features = RowFeatures.withMissing(features, keys);
      firstRow = index == 0 ? features : firstRow;
      boolean isUnusual = false;
      for (long feature : profile.informativeFeatures(features)) {
        if (informative.size() < MAX_INFORMATIVE
            && informative.putIfAbsent(feature, index) == null) {
          isUnusual |= profile.isNew(feature);
        }
      }
      if (isUnusual) {
        unusual.add(index);
      }
      end = isSought.test(rows.get(index), features) ? index : -1;
    }
  }

  /** The index of the sought row at which the scan stopped, or -1. */
  int end() {
    return end;
  }

  /** The indexes of the rows with a feature that no accepted or earlier row has. */
  List<Integer> unusual() {
    return unusual;
  }

  /** The features that the acceptance of the first {@code rows} would add to the profile. */
  Features featuresOfFirst(int rows) {
    List<Long> theirs =
        informative.entrySet().stream()
            .filter(entry -> entry.getValue() < rows)
            .map(Map.Entry::getKey)
            .toList();
    return new Features(firstRow, theirs);
  }
}
