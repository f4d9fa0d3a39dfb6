package io.headwater.storage;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.Routing;
import java.util.List;

/**
 * Who waits for some records, and the route that gives them their priority.
 *
 * @param destinations as in {@link Routing}
 */
record Audience(List<String> destinations, String route) {
  /** The routing of a record whose space was freed. No destination has this key. */
  static final Routing NOBODY = new Routing("", "", JsonFormat.JSON, List.of("-"));

  static Audience of(Routing routing) {
    return new Audience(routing.destinations(), routing.route());
  }

  boolean matches(Routing routing) {
    return route.equals(routing.route()) && destinations.equals(routing.destinations());
  }

  boolean includes(int slot) {
    return destinations.isEmpty() || destinations.contains(Keys.destination(slot));
  }
}
