package io.headwater.core.format;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.text.Text;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A format that gives a row for each measurement, with its name, time and value in set columns. */
public interface MeasurementFormat extends PayloadFormat {
  /** The column that holds microseconds since 1970. */
  String TIME = "time";

  Set<String> TIMESTAMP_FIELDS = Set.of(TIME);

  /** The columns that all such formats have, and then one format's own. */
  static List<Column> columnsWith(Column... own) {
    Stream<Column> common =
        Stream.of(
            new Column("name", Scalar.STRING, true),
            new Column(TIME, Scalar.TIMESTAMP, true),
            new Column("value", Scalar.DOUBLE, true),
            new Column("string_value", Scalar.STRING, true),
            new Column("bool_value", Scalar.BOOLEAN, true),
            new Column("data_value", Scalar.STRING, true));
    return Stream.concat(common, Stream.of(own)).toList();
  }

  @Override
  default Set<String> timestampFields() {
    return TIMESTAMP_FIELDS;
  }

  /**
   * Refuses a {@code drop} that names no column: an operator who drops a measurement's name would
   * believe it stays in the gateway. Any such format's columns pass, so routes can share a list.
   */
  @Override
  default void checkFields(
      Section route, Map<String, List<String>> fieldsByKey, List<PayloadFormat> formats)
      throws ConfigException {
    String columns =
        formats.stream()
            .filter(MeasurementFormat.class::isInstance)
            .flatMap(format -> format.fixedColumns().stream())
            .map(column -> column.name() + (column.type() == Scalar.VARIANT ? ".*" : ""))
            .collect(Collectors.joining("|"));
    for (String entry : fieldsByKey.getOrDefault("drop", List.of())) {
      if (!entry.startsWith("{") && !entry.matches("(?is)\\.?(" + columns + ")")) {
        throw route.error(
            "drop",
            "this format gives a row for each measurement, and "
                + Text.quote(entry)
                + " is none of its columns; to leave measurements out, list the others in filter,"
                + " as in {name: [a, b]}");
      }
    }
  }
}
