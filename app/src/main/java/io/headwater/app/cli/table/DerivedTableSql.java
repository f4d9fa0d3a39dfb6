package io.headwater.app.cli.table;

import io.headwater.app.config.Config;
import io.headwater.app.suggest.RouteColumns;
import io.headwater.core.ddl.NewTable;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.derive.DerivedTable;
import io.headwater.core.format.registry.WindowFormat;
import io.headwater.core.model.Routing;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Writes the SQL for a config's derived tables. Their columns follow from the source's rows, of
 * which the config knows only a part.
 *
 * @param numbers the source's numbers, as the operator names them
 */
record DerivedTableSql(Config config, TableSql sql, List<String> numbers) {

  String createAll() {
    StringBuilder all = new StringBuilder();
    for (DerivedTable table : config.derivedTables()) {
      if (!table.destinations().contains(Routing.NO_DESTINATION)) {
        if (table.rule() instanceof DerivedTable.Deadband) {
          all.append("-- Add any other columns that the rows of " + table.from() + " have.\n");
        } else if (numbers.isEmpty()) {
          all.append("-- Name the numbers of " + table.from() + " with --numbers a,b.\n");
        }
        List<Column> columns = new ArrayList<>(columnsOf(table));
        if (table.rule() instanceof DerivedTable.Deadband) {
          columns.add(new Column(SystemColumn.HW_RECEIVED_AT.column(), Scalar.TIMESTAMP, true));
          if (mayLackItsDevice(table)) {
            columns.add(new Column(SystemColumn.HW_DEVICE.column(), Scalar.STRING, true));
          }
        }
        columns.add(new Column(SystemColumn.HW_ID.column(), Scalar.STRING, true));
        all.append(
            sql.create(new NewTable(table.table(), NewTable.Kind.REPORT, columns, Set.of())));
      }
    }
    return all.toString();
  }

  /** Whether only {@code hw_device} may tell a deadband's series apart, as for a source's rows. */
  private boolean mayLackItsDevice(DerivedTable table) {
    return table.by().stream().anyMatch(Route.DEVICE::equalsIgnoreCase)
        && config.routes().stream()
            .filter(route -> table.from().equals(route.fixedTable()))
            .anyMatch(route -> !route.match().captures().contains(Route.DEVICE));
  }

  private List<Column> columnsOf(DerivedTable table) {
    List<Column> source = sourceColumns(table.from());
    List<Column> columns = new ArrayList<>();
    table.by().forEach(name -> columns.add(new Column(name, Scalar.STRING, true)));
    if (table.rule() instanceof DerivedTable.Deadband deadband) {
      deadband.bands().keySet().forEach(name -> columns.add(new Column(name, Scalar.DOUBLE, true)));
      columns.addAll(source);
      return distinct(columns);
    }
    columns.add(new Column(WindowFormat.START, Scalar.TIMESTAMP, true));
    columns.add(new Column(DerivedTable.COUNT, Scalar.BIGINT, true));
    for (Column column : source) {
      boolean isLeftOut =
          Stream.concat(table.by().stream(), table.ignored().stream())
              .anyMatch(column.name()::equalsIgnoreCase);
      if (!isLeftOut && (column.type() == Scalar.DOUBLE || column.type() == Scalar.BIGINT)) {
        DerivedTable.STATISTICS.forEach(
            end -> columns.add(new Column(column.name() + end, Scalar.DOUBLE, true)));
      }
    }
    return columns;
  }

  private List<Column> sourceColumns(TableName source) {
    for (DerivedTable derived : config.derivedTables()) {
      if (derived.table().equals(source)) {
        return columnsOf(derived);
      }
    }
    List<Column> columns = new ArrayList<>();
    for (Route route : config.routes()) {
      String time = route.shaping().time().field();
      if (source.equals(route.fixedTable()) && time != null) {
        String name = route.shaping().rename().getOrDefault(time, time);
        columns.add(new Column(name, Scalar.TIMESTAMP, true));
      }
    }
    numbers.forEach(name -> columns.add(new Column(name, Scalar.DOUBLE, true)));
    config.routes().stream()
        .filter(route -> source.equals(route.fixedTable()))
        .forEach(route -> columns.addAll(RouteColumns.of(route)));
    return distinct(columns);
  }

  /** The first column of each name. */
  private static List<Column> distinct(List<Column> columns) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    return columns.stream().filter(column -> names.add(column.name())).toList();
  }
}
