package io.headwater.core.queue;

import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The priorities that the config gives to records.
 *
 * @param byRoute by the route's {@code match}; only the routes that are not normal are kept
 * @param healthTable the table of the gateway's rows about itself
 */
public record Priorities(Map<String, Priority> byRoute, @Nullable TableName healthTable) {
  public static final Priorities NONE = new Priorities(Map.of(), null);

  public Priorities {
    byRoute =
        byRoute.entrySet().stream()
            .filter(route -> route.getValue() != Priority.NORMAL)
            .collect(Collectors.toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public Priority of(String route) {
    return byRoute.getOrDefault(route, Priority.NORMAL);
  }

  public boolean areAllNormal() {
    return byRoute.isEmpty();
  }
}
