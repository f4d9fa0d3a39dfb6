package io.headwater.app.cli.table;

import io.headwater.app.config.Config;
import io.headwater.app.suggest.DerivedColumns;
import io.headwater.app.suggest.RouteColumns;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.derive.DerivedTable;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import java.util.ArrayList;
import java.util.List;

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
        all.append(
            sql.create(
                DerivedColumns.table(
                    table, sourceColumns(table.from()), config.routes(), sql.dialect())));
      }
    }
    return all.toString();
  }

  private List<Column> sourceColumns(TableName source) {
    for (DerivedTable derived : config.derivedTables()) {
      if (derived.table().equals(source)) {
        return DerivedColumns.of(derived, sourceColumns(derived.from()));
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
    return columns;
  }
}
