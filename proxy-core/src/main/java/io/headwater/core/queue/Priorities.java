package io.headwater.core.queue;

import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The priorities that the config gives to records.
 *
 * @param byRoute by the route's id; only the routes that are not normal are kept
 * @param byTable for derived tables, whose priority overrides that of any route
 * @param healthTable the table of the gateway's rows about itself
 */
public record Priorities(
    Map<String, Priority> byRoute,
    Map<TableName, Priority> byTable,
    @Nullable TableName healthTable) {
  public static final Priorities NONE = new Priorities(Map.of(), null);

  public Priorities {
    byRoute =
        byRoute.entrySet().stream()
            .filter(route -> route.getValue() != Priority.NORMAL)
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public Priorities(Map<String, Priority> byRoute, @Nullable TableName healthTable) {
    this(byRoute, Map.of(), healthTable);
  }

  public Priority of(TableName table, String route) {
    Priority own = byTable.get(table);
    return own != null ? own : byRoute.getOrDefault(route, Priority.NORMAL);
  }

  public Priority of(Change.Enqueue records) {
    return of(records.table(), records.group().envelope().routing().route());
  }

  public boolean has(Priority priority) {
    return byRoute.containsValue(priority) || byTable.containsValue(priority);
  }

  public boolean areAllNormal() {
    return byRoute.isEmpty() && (byTable.isEmpty() || !(has(Priority.HIGH) || has(Priority.LOW)));
  }
}
