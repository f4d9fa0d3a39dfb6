package io.headwater.local.write;

import io.headwater.local.table.DuckDbType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Where one field's values are among a table's columns. The writer's thread owns it. */
final class FieldColumns {
  final String key;

  /** The places of its values, oldest first. Only a number has several; the last takes new rows. */
  final List<Integer> places = new ArrayList<>(1);

  /** The number types that were found not to hold its stored values. */
  final Set<DuckDbType> ruledOut = EnumSet.noneOf(DuckDbType.class);

  /** The place of its odd values, or -1. */
  int oddPlace = -1;

  /** Whether its text column is known to have had only nulls and placeholders. */
  boolean awaitsType;

  FieldColumns(String key) {
    this.key = key;
  }

  int place() {
    return places.get(places.size() - 1);
  }
}
