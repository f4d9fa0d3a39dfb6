package io.headwater.core.shape;

import io.headwater.core.destination.Row;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Gathers one row's columns, and refuses a second value for a column. */
final class ShapedColumns {
  private static final int MAX_COLUMNS = 10_000;

  private final JsonObjectWriter row = new JsonObjectWriter();
  private final Map<String, ColumnSource> byName = new HashMap<>();
  private final Row source;
  private final Map<String, String> alternateReadings = new HashMap<>();
  private final Set<String> timestamps = new HashSet<>();
  private final List<FlatColumn> flattened = new ArrayList<>();

  private record ColumnSource(String kind, String origin, JsonSlice value) {
    String describe() {
      return "the " + kind + " " + Text.quote(origin);
    }
  }

  /** The timestamp marks and alternate readings of the source's fields go to their columns. */
  ShapedColumns(Row source) {
    this.source = source;
  }

  void addField(String name, String path, JsonSlice value) throws UnfitException {
    add(name, new ColumnSource("field", path, value));
    if (source.timestampFields().contains(path)) {
      timestamps.add(name);
    }
    String other = source.alternateReadings().get(path);
    if (other != null) {
      alternateReadings.put(name, other);
    }
  }

  /** Adds a capture, header or constant. The payload may have the column too, if they agree. */
  void addExtra(String name, String kind, String origin, JsonSlice value) throws UnfitException {
    ColumnSource earlier = byName.get(name);
    if (earlier == null
        || !(earlier.value().text().equals(value.text())
            || value.toString().equals(alternateReadings.get(name)))) {
      add(name, new ColumnSource(kind, origin, value));
    }
  }

  void noteFlattened(FlatColumn column) {
    flattened.add(column);
  }

  List<FlatColumn> flattened() {
    return flattened;
  }

  Row finish() {
    return new Row(row.finish().toBytes(), timestamps).withAlternateReadings(alternateReadings);
  }

  private void add(String name, ColumnSource column) throws UnfitException {
    ColumnSource earlier = byName.putIfAbsent(name, column);
    if (earlier != null) {
      throw new UnfitException(
          "%s and %s both give the column %s: rename or drop one in the route"
              .formatted(earlier.describe(), column.describe(), Text.quote(name)));
    }
    if (byName.size() > MAX_COLUMNS) {
      throw new UnfitException("the row has more than " + MAX_COLUMNS + " columns");
    }
    row.add(name, column.value());
  }
}
