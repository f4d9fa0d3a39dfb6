package io.headwater.core.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * The routing that ingest chose for a message.
 *
 * @param namedTable the table that the sender named, as written, or empty
 * @param route the id of the route that took it, or empty
 * @param destinations the store's keys for the destinations that it is for, which outlive a change
 *     of their names; empty means all. The derived tables that read its table get it unnamed.
 */
public record Routing(String namedTable, String route, Format format, List<String> destinations) {
  /** Stands for {@code destinations: []}, as a name and as a key. No destination has it. */
  public static final String NO_DESTINATION = "+";

  /** Among the keys, it keeps a record from every derived table whose key is not there too. */
  public static final String NOT_DERIVED = "-";

  /** Begins the key of a derived table. No destination's name or key has it. */
  public static final String DERIVED_KEY_PREFIX = "*";

  /** Whether the record is for a destination, or for a derived table that reads its table. */
  public boolean isFor(String destinationKey) {
    return includes(destinations, destinationKey);
  }

  /** Whether the record is for no destination, and so for derived tables alone. */
  public boolean isOnlyDerived() {
    return !destinations.isEmpty()
        && destinations.stream()
            .allMatch(
                key ->
                    key.equals(NO_DESTINATION)
                        || key.equals(NOT_DERIVED)
                        || key.startsWith(DERIVED_KEY_PREFIX));
  }

  /** Whether a derived table has had the record before, so that it is not counted again. */
  public boolean isNotDerived() {
    return destinations.contains(NOT_DERIVED);
  }

  /** These keys, which must not be none, and {@link #NOT_DERIVED}. */
  public static List<String> notDerived(List<String> keys) {
    return Stream.concat(keys.stream(), Stream.of(NOT_DERIVED)).toList();
  }

  /** Like {@link #isFor}, for any list of {@link #destinations}. */
  public static boolean includes(List<String> keys, String key) {
    return keys.isEmpty()
        || keys.contains(key)
        || (key.startsWith(DERIVED_KEY_PREFIX) && !keys.contains(NOT_DERIVED));
  }
}
