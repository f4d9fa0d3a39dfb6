package io.headwater.core.model;

import java.util.List;

/**
 * The routing that ingest chose for a message.
 *
 * @param namedTable the table that the sender named, as written, or empty
 * @param route the {@code match} of the route that took it, or empty
 * @param destinations the store's keys for the destinations that it is for, which outlive a change
 *     of their names; empty means all
 */
public record Routing(String namedTable, String route, Format format, List<String> destinations) {
  public boolean isFor(String destinationKey) {
    return destinations.isEmpty() || destinations.contains(destinationKey);
  }
}
