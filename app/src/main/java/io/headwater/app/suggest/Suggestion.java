package io.headwater.app.suggest;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.ddl.NewTable;
import io.headwater.core.ddl.SqlDialect;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.UnfitException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/**
 * Routes and tables for some samples, tried on those samples.
 *
 * @param routes YAML for the config
 * @param sql the statements that make the tables
 * @param warnings what would still not be delivered, and why
 */
public record Suggestion(String routes, String sql, List<String> warnings) {
  static final List<SystemColumn> SYSTEM_COLUMNS =
      List.of(
          SystemColumn.HW_ID,
          SystemColumn.HW_STORE,
          SystemColumn.HW_SEQUENCE,
          SystemColumn.HW_RECEIVED_AT,
          SystemColumn.HW_CLOCK,
          SystemColumn.HW_GATEWAY,
          SystemColumn.HW_DEVICE);

  /**
   * What a suggestion must fit in with.
   *
   * @param routes those of the config
   * @param schema the {@code catalog.schema} of new tables
   * @param zone of times that have none
   */
  public record Options(
      List<Route> routes, Limits limits, TableSql sql, String schema, ZoneId zone) {
    SqlDialect dialect() {
      return sql.dialect();
    }
  }

  public static Suggestion of(List<SampledMessage> samples, Options options) {
    SampleGrouping grouping = new SampleGrouping(samples, options);
    List<String> warnings = new ArrayList<>();
    if (grouping.leftOut() > 0) {
      warnings.add(
          "%d samples need more than %d routes and were left out; choose some with --source"
              .formatted(grouping.leftOut(), SourcePatterns.MAX_PATTERNS));
    }
    StringBuilder routes = new StringBuilder("routes:\n");
    for (SourcePattern match : grouping.announcements()) {
      routes.append("  - {match: ").append(RouteYaml.quote(match.text()));
      routes.append(", ignore: true} # announcements, not readings\n");
    }
    Map<TableName, List<RoutePlan>> tables = new LinkedHashMap<>();
    for (RoutePlan plan : grouping.plans()) {
      routes.append(describe(plan, options));
      tables.computeIfAbsent(plan.table(), table -> new ArrayList<>()).add(plan);
    }
    List<String> sql = new ArrayList<>();
    tables.forEach((table, plans) -> sql.add(table(table, plans, options, warnings)));
    return new Suggestion(routes.toString(), String.join("\n", sql), warnings);
  }

  private static String describe(RoutePlan plan, Options options) {
    Route route = plan.route();
    String samples = "  # " + plan.samples() + (plan.samples() == 1 ? " sample" : " samples");
    String forTable = samples + " for " + plan.table();
    if (route == null) {
      return forTable + ": the sender names the table, so no route applies.\n";
    } else if (!plan.isNew()) {
      String match = RouteYaml.quote(route.id());
      return forTable + ": keep the route " + match + " as it is.\n";
    }
    boolean replaces = options.routes().stream().anyMatch(old -> old.id().equals(route.id()));
    return samples
        + (replaces ? "; it replaces the route with this match\n" : "\n")
        + RouteYaml.of(route);
  }

  private static String table(
      TableName table, List<RoutePlan> plans, Options options, List<String> warnings) {
    TableProfile profile = new TableProfile();
    plans.forEach(plan -> profile.addRows(plan.shaper(), plan.records()));
    for (RoutePlan plan : plans) {
      if (plan.route() != null) {
        plan.shaper().forEachLookupRow(plan.route().id(), profile::add);
      }
    }
    Map<String, ColumnType> types = new LinkedHashMap<>();
    Set<String> onlyNull = new HashSet<>();
    List<ShapeRules> shapings =
        plans.stream().map(RoutePlan::route).filter(Objects::nonNull).map(Route::shaping).toList();
    boolean zoned = shapings.stream().anyMatch(shaping -> shaping.time().zone() != null);
    for (ColumnProfile column : profile.columns()) {
      if (options.dialect().takesColumn(column.name())) {
        types.put(column.name(), column.needsZone() && !zoned ? Scalar.STRING : column.type());
        if (column.count() == 0) {
          onlyNull.add(column.name());
        }
      }
    }
    for (RoutePlan plan : plans) {
      for (Column column : plan.knownColumns()) {
        if (onlyNull.remove(column.name()) || !types.containsKey(column.name())) {
          types.put(column.name(), column.type());
        }
      }
    }
    SYSTEM_COLUMNS.forEach(column -> types.put(column.column(), TableSchema.typeOf(column)));
    shapings.stream()
        .flatMap(shaping -> shaping.systemColumns().stream())
        .sorted()
        .forEach(column -> types.put(column.column(), TableSchema.typeOf(column)));
    List<Column> columns = new ArrayList<>();
    types.forEach((name, type) -> columns.add(new Column(name, type, true)));
    NewTable created = new NewTable(table, NewTable.Kind.SUGGESTED, columns, onlyNull);
    TableSchema schema =
        options.dialect().growsTables()
            ? TableSchema.growing(List.of())
            : TableSchema.fixed(options.sql().columnsOf(created), null);
    plans.forEach(plan -> tryOut(plan, schema, warnings));
    return options.sql().create(created);
  }

  private static void tryOut(RoutePlan plan, TableSchema schema, List<String> warnings) {
    GatewayIdentity identity = new GatewayIdentity("gateway", () -> new UUID(0, 0), Set.of());
    ClockHistory clock = ClockHistory.unsaved(MachineClock.system());
    RowMaker maker = new RowMaker(plan.shaper(), clock, identity, /* timeColumn= */ null);
    int unfit = 0;
    String firstReason = "";
    for (QueuedRecord record : plan.records()) {
      try {
        maker.make(record, schema);
      } catch (UnfitException e) {
        firstReason = unfit++ == 0 ? e.reason() : firstReason;
      }
    }
    if (plan.unread() > 0) {
      warnings.add(
          "%s: %d of %d samples cannot be read as %s; `check --sample` says why"
              .formatted(plan.table(), plan.unread(), plan.samples(), plan.format().label()));
    }
    if (unfit > 0) {
      warnings.add(
          "%s: %d of %d records would not fit; the first because %s"
              .formatted(plan.table(), unfit, plan.records().size(), firstReason));
    }
  }
}
