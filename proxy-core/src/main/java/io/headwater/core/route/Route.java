package io.headwater.core.route;

import io.headwater.core.expression.FieldName;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One entry of {@code routes}.
 *
 * @param table null if the route ignores what it matches
 * @param destinations the destinations' names; none means the default ones, and {@link
 *     io.headwater.core.model.Routing#NO_DESTINATION} alone that only derived tables get its
 *     records
 */
public record Route(
    SourcePattern match,
    @Nullable TableTemplate table,
    ReadRules reading,
    ShapeRules shaping,
    List<String> destinations,
    Priority priority) {
  /** As a capture, it is the device's id. In {@code by} or a lookup, that id stands in for it. */
  public static final String DEVICE = "device";

  /** A route to the default destinations. */
  public Route(
      SourcePattern match, @Nullable TableTemplate table, ReadRules reading, ShapeRules shaping) {
    this(match, table, reading, shaping, List.of(), Priority.NORMAL);
  }

  /** A route that only picks a table and a format. */
  public Route(SourcePattern match, @Nullable TableName table, PayloadFormat format) {
    this(
        match,
        table == null ? null : new TableTemplate(table.name()),
        ReadRules.of(format),
        ShapeRules.NONE);
  }

  /**
   * The name of a route with this {@code match} and {@link Condition#label}, which may be empty.
   */
  public static String id(String match, String label) {
    return label.isEmpty() ? match : match + " where " + label;
  }

  /** The name by which records, counts and the store know the route. */
  public String id() {
    return id(match.text(), reading.where() == null ? "" : reading.where().label());
  }

  /** The routes that may take a source's records: those that match, up to one with no condition. */
  public static List<Route> candidates(List<Route> routes, String source) {
    List<Route> candidates = new ArrayList<>(1);
    for (Route route : routes) {
      if (route.match.matches(source)) {
        candidates.add(route);
        if (!route.isConditional()) {
          break;
        }
      }
    }
    return candidates;
  }

  public boolean isConditional() {
    return reading.where() != null;
  }

  /** Whether the route uses a field of this name, other than in {@code drop} or an expression. */
  public boolean names(String field) {
    return Stream.of(
            shaping.headers().keySet(),
            shaping.keep().keySet(),
            shaping.rename().keySet(),
            reading.filter().keySet(),
            List.of(shaping.pick(), reading.devicePath()))
        .flatMap(Collection::stream)
        .anyMatch(field::equalsIgnoreCase);
  }

  /** The paths that {@code where} and {@code compute} read, and the key of {@code lookup}. */
  public List<String> fieldsInExpressions() {
    Stream<String> read =
        Stream.concat(
                Stream.ofNullable(reading.where()).map(Condition::expression),
                shaping.computed().values().stream())
            .flatMap(expression -> expression.fields().stream())
            .map(FieldName::toString);
    return Stream.concat(read, Stream.ofNullable(shaping.lookup()).map(Lookup::key)).toList();
  }

  public PayloadFormat format() {
    return reading.format();
  }

  /** The table, or null if the route has none or its name depends on the source. */
  public @Nullable TableName fixedTable() {
    return table == null ? null : table.fixed();
  }
}
