package io.headwater.app.suggest;

import io.headwater.core.destination.Row;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The columns of some rows, in the order in which they first came. */
final class TableProfile {
  /** Further fields get no column. */
  static final int MAX_COLUMNS = 1000;

  private final Map<String, ColumnProfile> values = new LinkedHashMap<>();
  private final Map<String, String> spellings = new HashMap<>();

  void addRows(Shaper shaper, List<QueuedRecord> records) {
    for (QueuedRecord record : records) {
      try {
        add(shaper.shape(record).row());
      } catch (UnfitException unfit) {
        // The trial of the finished suggestion reports it.
      }
    }
  }

  private void add(Row row) {
    for (SampleField field : SampleField.topLevel(row.json())) {
      String lower = field.path().toLowerCase(Locale.ROOT);
      if (SystemColumn.named(lower) == null
          && (values.size() < MAX_COLUMNS || spellings.containsKey(lower))) {
        String name = spellings.computeIfAbsent(lower, first -> field.path());
        values
            .computeIfAbsent(name, ColumnProfile::new)
            .add(field, row.timestampFields().contains(field.path()));
      }
    }
  }

  Map<String, ColumnProfile> values() {
    return values;
  }

  /** The time that most rows have, and among equals the least nested. */
  @Nullable String timeField() {
    return values.entrySet().stream()
        .filter(column -> column.getValue().isSendersTime())
        .min(
            Comparator.comparing(
                    (Map.Entry<String, ColumnProfile> column) -> -column.getValue().count())
                .thenComparing(column -> column.getKey().length()))
        .map(Map.Entry::getKey)
        .orElse(null);
  }

  boolean needsZone() {
    return values.values().stream().anyMatch(ColumnProfile::needsZone);
  }
}
