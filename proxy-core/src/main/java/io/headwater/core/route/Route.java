package io.headwater.core.route;

import io.headwater.core.format.PayloadFormat;
import io.headwater.core.model.Priority;
import io.headwater.core.model.TableName;
import java.util.List;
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

  public PayloadFormat format() {
    return reading.format();
  }

  /** The table, or null if the route has none or its name depends on the source. */
  public @Nullable TableName fixedTable() {
    return table == null ? null : table.fixed();
  }
}
