package io.headwater.storage.format;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.Routing;
import java.util.List;

/**
 * The destinations that some records are for, and the route that gives the records their priority.
 *
 * @param destinations as in {@link Routing}
 */
public record Recipients(List<String> destinations, String route) {
  /** The routing of a record whose space was freed. Nothing waits for it. */
  public static final Routing NOBODY =
      new Routing("", "", JsonFormat.JSON, List.of(Routing.NOT_DERIVED));

  public static Recipients of(Routing routing) {
    return new Recipients(routing.destinations(), routing.route());
  }

  public boolean matches(Routing routing) {
    return route.equals(routing.route()) && destinations.equals(routing.destinations());
  }

  public boolean includes(int slot) {
    return destinations.isEmpty() || Routing.includes(destinations, StoreKeys.destination(slot));
  }
}
