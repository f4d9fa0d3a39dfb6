package io.headwater.app.suggest;

import io.headwater.core.expression.RouteExpression;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Gives a tag's {@code value} a column for each type, under the names that SenML's rows have. */
final class ValueColumns {
  static final String VALUE = "value";

  private static final String TEXT = "string_value";
  private static final String BOOLEAN = "bool_value";

  private ValueColumns() {}

  /** The route's {@code compute}: none, unless the types are mixed or, in a tree, soon will be. */
  static Map<String, RouteExpression> of(TableProfile profile, boolean isTree) {
    Map<String, RouteExpression> computed = new LinkedHashMap<>();
    boolean areTaken =
        profile.columns().stream()
            .anyMatch(one -> Stream.of(TEXT, BOOLEAN).anyMatch(one.name()::equalsIgnoreCase));
    for (ColumnProfile column : profile.columns()) {
      String name = column.name();
      boolean isValue = name.equals(VALUE) && !column.hasNested();
      if (isValue && !areTaken && (isTree || column.isMixed())) {
        computed.put(TEXT, RouteExpression.of("IF(IS_TEXT(value), TEXT(value), null)"));
        computed.put(
            BOOLEAN,
            RouteExpression.of("IF(IS_TEXT(value) or IS_NUMBER(value), null, value == true)"));
        computed.put(VALUE, RouteExpression.of("IF(IS_NUMBER(value), NUMBER(value), null)"));
      }
    }
    return computed;
  }
}
