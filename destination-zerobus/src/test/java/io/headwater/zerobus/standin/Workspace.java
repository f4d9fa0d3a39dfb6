package io.headwater.zerobus.standin;

import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The tables and their rows. As in Unity Catalog, a table's name has no case. */
final class Workspace {
  private final Map<String, StandInSchema> schemas = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, List<StoredRow>> rows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private Consumer<StoredRow> sink =
      row -> rows.computeIfAbsent(row.table(), table -> new ArrayList<>()).add(row);

  void define(String table, StandInSchema schema) {
    schemas.put(table, schema);
  }

  void drop(String table) {
    schemas.remove(table);
  }

  @Nullable StandInSchema schema(String table) {
    return schemas.get(table);
  }

  void onRow(Consumer<StoredRow> callback) {
    sink = callback;
  }

  void store(StoredRow row) {
    sink.accept(row);
  }

  List<StoredRow> rows(String table) {
    return List.copyOf(rows.getOrDefault(table, List.of()));
  }
}
