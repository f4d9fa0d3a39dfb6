package io.headwater.app.suggest;

import io.headwater.core.ddl.NewTable;
import io.headwater.core.ddl.SqlDialect;
import io.headwater.core.derive.DerivedTable;
import io.headwater.core.format.registry.WindowFormat;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.route.Route;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The columns of a derived table, which follow from those of its source. */
public final class DerivedColumns {
  private DerivedColumns() {}

  /** The table to create, with its system columns. */
  public static NewTable table(
      DerivedTable table, List<Column> source, List<Route> routes, SqlDialect dialect) {
    List<Column> columns = new ArrayList<>(of(table, source));
    columns.removeIf(column -> !dialect.takesColumn(column.name()));
    if (table.rule() instanceof DerivedTable.Deadband) {
      columns.add(InferredColumns.columnOf(SystemColumn.HW_RECEIVED_AT));
      if (mayLackItsDevice(table, routes)) {
        columns.add(InferredColumns.columnOf(SystemColumn.HW_DEVICE));
      }
    }
    columns.add(InferredColumns.columnOf(SystemColumn.HW_ID));
    return new NewTable(table.table(), NewTable.Kind.REPORT, distinct(columns), Set.of());
  }

  /** The columns of its rows. */
  public static List<Column> of(DerivedTable table, List<Column> source) {
    List<Column> columns = new ArrayList<>();
    table.by().forEach(name -> columns.add(asInSource(name, Scalar.STRING, source)));
    if (table.rule() instanceof DerivedTable.Deadband deadband) {
      deadband.bands().keySet().forEach(one -> columns.add(asInSource(one, Scalar.DOUBLE, source)));
      columns.addAll(source);
      return distinct(columns);
    }
    columns.add(new Column(WindowFormat.START, Scalar.TIMESTAMP, true));
    columns.add(new Column(DerivedTable.COUNT, Scalar.BIGINT, true));
    for (Column column : distinct(source)) {
      boolean isLeftOut =
          SystemColumn.named(column.name()) != null
              || Stream.concat(table.by().stream(), table.ignored().stream())
                  .anyMatch(column.name()::equalsIgnoreCase);
      boolean isExact = column.type() instanceof ColumnType.Decimal;
      boolean isNumber =
          isExact || column.type() == Scalar.DOUBLE || column.type() == Scalar.BIGINT;
      for (String end : isNumber && !isLeftOut ? DerivedTable.STATISTICS : List.<String>of()) {
        ColumnType type = isExact && !end.equals("_mean") ? column.type() : Scalar.DOUBLE;
        columns.add(new Column(column.name() + end, type, true));
      }
    }
    return distinct(columns);
  }

  /** Whether only {@code hw_device} may tell a deadband's series apart, as for a source's rows. */
  private static boolean mayLackItsDevice(DerivedTable table, List<Route> routes) {
    return table.by().stream().anyMatch(Route.DEVICE::equalsIgnoreCase)
        && routes.stream()
            .filter(route -> table.from().equals(route.fixedTable()))
            .anyMatch(route -> !route.match().captures().contains(Route.DEVICE));
  }

  private static Column asInSource(String name, ColumnType otherwise, List<Column> source) {
    return source.stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(new Column(name, otherwise, true));
  }

  /** The first column of each name. */
  private static List<Column> distinct(List<Column> columns) {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    return columns.stream().filter(column -> names.add(column.name())).toList();
  }
}
