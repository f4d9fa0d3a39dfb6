package io.headwater.core.route;

import io.headwater.core.model.Format;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.model.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Picks a message's table. Immutable. */
public final class Router {
  private static final Routing BY_SOURCE = new Routing("", "", Format.JSON, List.of());
  private static final Routing UNROUTED = new Routing("", "", Format.RAW, List.of());

  private final List<Entry> entries;
  private final @Nullable TableName unroutedTable;

  private record Entry(SourcePattern match, Target target) {}

  public Router(List<Route> routes, @Nullable TableName unroutedTable) {
    this.entries = routes.stream().map(route -> new Entry(route.match(), targetOf(route))).toList();
    this.unroutedTable = unroutedTable;
  }

  /**
   * Takes the first of: the table that the sender named, the first matching route, the source if it
   * is a table's name, and the unrouted table.
   *
   * @param namedTable empty if the sender named none
   */
  public Target route(String source, String namedTable) {
    if (!namedTable.isEmpty()) {
      return named(namedTable);
    }
    for (Entry entry : entries) {
      if (entry.match().matches(source)) {
        return entry.target();
      }
    }
    TableName table = TableName.parse(source);
    if (table != null) {
      return new Target.Table(table, BY_SOURCE);
    }
    if (unroutedTable != null) {
      return new Target.Table(unroutedTable, UNROUTED);
    }
    return new Target.None(
        "no table for "
            + Text.quote(source)
            + ": send to a name of the form catalog.schema.table,"
            + " or add a route or unrouted_table to the config",
        BY_SOURCE);
  }

  private static Target named(String name) {
    Routing routing = new Routing(name, "", Format.JSON, List.of());
    TableName table = TableName.parse(name);
    return table != null
        ? new Target.Table(table, routing)
        : new Target.None(
            "the table name " + Text.quote(name) + " is not of the form " + TableName.FORM,
            routing);
  }

  private static Target targetOf(Route route) {
    Routing routing = new Routing("", route.match().toString(), route.format(), List.of());
    TableName table = route.table();
    return table == null ? new Target.Ignore(routing) : new Target.Table(table, routing);
  }
}
