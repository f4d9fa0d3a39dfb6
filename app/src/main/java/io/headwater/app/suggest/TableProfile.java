package io.headwater.app.suggest;

import io.headwater.core.destination.Row;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.route.TimeRules;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import java.time.ZoneId;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The columns of some rows, in the order in which they first came. */
final class TableProfile {
  /** Further fields get no column. */
  static final int MAX_COLUMNS = 1000;

  /** The columns by lower-case name. A column is spelled as its first field was. */
  private final Map<String, ColumnProfile> columns = new LinkedHashMap<>();

  void addRows(Shaper shaper, List<QueuedRecord> records) {
    for (QueuedRecord record : records) {
      try {
        add(shaper.shape(record).row());
      } catch (UnfitException unfit) {
        // The trial of the finished suggestion reports this record.
      }
    }
  }

  void add(Row row) {
    for (SampleField field : SampleField.topLevel(row.json())) {
      String lower = field.path().toLowerCase(Locale.ROOT);
      if (SystemColumn.named(lower) == null
          && (columns.size() < MAX_COLUMNS || columns.containsKey(lower))) {
        columns
            .computeIfAbsent(lower, first -> new ColumnProfile(field.path()))
            .add(field, row.timestampFields().contains(field.path()));
      }
    }
  }

  Collection<ColumnProfile> columns() {
    return columns.values();
  }

  /** The time field is the one that most rows have, and among equals the least nested. */
  TimeRules timeRules(ZoneId zoneIfNeeded) {
    Comparator<ColumnProfile> commonest = Comparator.comparing(column -> -column.count());
    ZoneId zone = columns().stream().anyMatch(ColumnProfile::needsZone) ? zoneIfNeeded : null;
    return columns().stream()
        .filter(ColumnProfile::isSendersTime)
        .min(commonest.thenComparing(column -> column.name().length()))
        .map(column -> new TimeRules(column.name(), column.unit(), null, zone))
        .orElse(TimeRules.NONE);
  }
}
