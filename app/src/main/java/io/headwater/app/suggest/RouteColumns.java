package io.headwater.app.suggest;

import io.headwater.core.route.Route;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.shape.Shaper;
import java.util.ArrayList;
import java.util.List;

/** The columns whose types a route's {@code lookup} and {@code compute} show, with no sample. */
public final class RouteColumns {
  private RouteColumns() {}

  public static List<Column> of(Route route) {
    TableProfile lookedUp = new TableProfile();
    Shaper.of(List.of(route)).forEachLookupRow(route.id(), lookedUp::add);
    List<Column> columns = new ArrayList<>();
    lookedUp.columns().forEach(one -> columns.add(new Column(one.name(), one.type(), true)));
    columns.addAll(computedBy(route));
    return columns;
  }

  /** A column that only passes a field on has no type of its own, and is left out. */
  static List<Column> computedBy(Route route) {
    List<Column> columns = new ArrayList<>();
    route
        .shaping()
        .computed()
        .forEach(
            (name, expression) -> {
              switch (expression.type()) {
                case NUMBER -> columns.add(new Column(name, Scalar.DOUBLE, true));
                case TEXT -> columns.add(new Column(name, Scalar.STRING, true));
                case BOOLEAN -> columns.add(new Column(name, Scalar.BOOLEAN, true));
                case ANY -> {}
              }
            });
    return columns;
  }
}
