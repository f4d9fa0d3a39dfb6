package io.headwater.app.suggest;

import io.headwater.core.ddl.NewTable;
import io.headwater.core.ddl.SqlDialect;
import io.headwater.core.destination.Row;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.text.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The columns that some plans' rows need, without the system columns that are only advisable.
 *
 * @param onlyNull the columns whose type is a guess, since no sample had a value
 * @param refused the fields whose names the destination does not take
 * @param credentials the fields that get no column, since they are named like credentials
 */
record InferredColumns(
    List<Column> columns, Set<String> onlyNull, List<String> refused, List<String> credentials) {

  /** Infers from the plans, and from further rows that are already shaped. */
  static InferredColumns of(List<RoutePlan> plans, List<Row> rows, SqlDialect dialect) {
    TableProfile profile = new TableProfile();
    plans.forEach(plan -> profile.addRows(plan.shaper(), plan.records()));
    for (RoutePlan plan : plans) {
      if (plan.route() != null) {
        plan.shaper().forEachLookupRow(plan.route().id(), profile::add);
      }
    }
    rows.forEach(profile::add);
    Map<String, Column> byName = new LinkedHashMap<>();
    Set<String> onlyNull = new HashSet<>();
    List<String> refused = new ArrayList<>();
    List<String> credentials = new ArrayList<>();
    List<Route> routes = plans.stream().map(RoutePlan::route).filter(Objects::nonNull).toList();
    List<ShapeRules> shapings = routes.stream().map(Route::shaping).toList();
    for (ColumnProfile column : profile.columns()) {
      if (!dialect.takesColumn(column.name())) {
        refused.add(column.name());
        continue;
      } else if (!dialect.growsTables() && CredentialFields.isUnasked(column, routes)) {
        credentials.add(column.name());
        continue;
      }
      byName.put(lower(column.name()), new Column(column.name(), typeOf(column, shapings), true));
      if (column.count() == 0) {
        onlyNull.add(column.name());
      }
    }
    for (Column known : plans.stream().flatMap(plan -> plan.knownColumns().stream()).toList()) {
      Column sampled = byName.get(lower(known.name()));
      if (sampled == null ? dialect.takesColumn(known.name()) : onlyNull.remove(sampled.name())) {
        byName.put(lower(known.name()), known);
      }
    }
    shapings.stream()
        .flatMap(shaping -> shaping.systemColumns().stream())
        .sorted()
        .forEach(column -> byName.put(column.column(), columnOf(column)));
    return new InferredColumns(List.copyOf(byName.values()), onlyNull, refused, credentials);
  }

  /** Advice for each credential that a table with these columns has none for. */
  List<String> adviceOnCredentials(TableName table, List<Column> present) {
    String advice =
        "%s: %s is named like a credential, and gets no column; add it to the route's drop, or"
            + " rename it if it is a reading";
    return credentials.stream()
        .filter(name -> present.stream().noneMatch(one -> one.name().equalsIgnoreCase(name)))
        .map(name -> advice.formatted(table, Text.quote(name)))
        .toList();
  }

  static Column columnOf(SystemColumn column) {
    return new Column(column.column(), TableSchema.typeOf(column), true);
  }

  /** A table of these columns, and the system columns that show duplicates, gaps and senders. */
  NewTable suggested(TableName name) {
    Stream<Column> own = columns.stream().filter(one -> SystemColumn.named(one.name()) == null);
    Stream<Column> system = Suggestion.SYSTEM_COLUMNS.stream().map(InferredColumns::columnOf);
    List<Column> all =
        Stream.of(own, system, columns.stream()).flatMap(part -> part).distinct().toList();
    return new NewTable(name, NewTable.Kind.SUGGESTED, all, onlyNull);
  }

  /**
   * The same with no guess, which could never be retyped. A field that was only null is left to the
   * rescue column until it has a value, or else gets a column that takes any.
   */
  InferredColumns withoutGuesses(boolean hasRescue) {
    List<Column> sure = new ArrayList<>();
    for (Column column : columns) {
      if (!onlyNull.contains(column.name())) {
        sure.add(column);
      } else if (!hasRescue) {
        sure.add(new Column(column.name(), Scalar.VARIANT, true));
      }
    }
    return new InferredColumns(sure, Set.of(), refused, credentials);
  }

  private static ColumnType typeOf(ColumnProfile column, List<ShapeRules> shapings) {
    boolean isTimeField =
        shapings.stream().anyMatch(one -> column.name().equalsIgnoreCase(one.time().field()));
    if (isTimeField && column.type() != Scalar.DATE) {
      return Scalar.TIMESTAMP;
    }
    boolean isZoned = shapings.stream().anyMatch(shaping -> shaping.time().zone() != null);
    return column.needsZone() && !isZoned ? Scalar.STRING : column.type();
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
