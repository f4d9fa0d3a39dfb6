package io.headwater.zerobus.standin;

import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The tables and their rows. As in Unity Catalog, a table's name has no case. */
final class Workspace {
  private final Map<String, StandInSchema> schemas = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, List<StoredRow>> rows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private Consumer<StoredRow> sink =
      row -> rows.computeIfAbsent(row.table(), table -> new ArrayList<>()).add(row);

  /** The catalogs and schemas. */
  final Set<String> containers = new ConcurrentSkipListSet<>(String.CASE_INSENSITIVE_ORDER);

  /** The catalogs, schemas and tables on which the gateway has a writer's privileges. */
  final Set<String> granted = new ConcurrentSkipListSet<>(String.CASE_INSENSITIVE_ORDER);

  volatile boolean gatewayMayCreate;

  Workspace() {
    containers.add("main");
  }

  void define(String table, StandInSchema schema) {
    addSchemaWithGrants(table.substring(0, table.lastIndexOf('.')));
    granted.add(table);
    alter(table, schema);
  }

  void addSchemaWithGrants(String schema) {
    List<String> both = List.of(schema, schema.substring(0, schema.indexOf('.')));
    containers.addAll(both);
    granted.addAll(both);
  }

  /** Sets a table's columns, and leaves its grants as they are. */
  void alter(String table, StandInSchema schema) {
    schemas.put(table, schema);
  }

  boolean exists(String name) {
    return containers.contains(name) || schemas.containsKey(name);
  }

  boolean gatewayMayWrite(String table) {
    String catalog = table.substring(0, table.indexOf('.'));
    String schema = table.substring(0, table.lastIndexOf('.'));
    return schemas.containsKey(table) && granted.containsAll(List.of(catalog, schema, table));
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
