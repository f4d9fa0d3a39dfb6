package io.headwater.core.format.influx;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ForeignSyntax;
import io.headwater.core.config.Section;
import io.headwater.core.format.FormatOptions;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A route's keys for line protocol.
 *
 * @param precision null if the route does not say
 * @param measurementColumn the column that gets each line's measurement, or empty
 */
public record InfluxOptions(@Nullable Precision precision, String measurementColumn)
    implements FormatOptions.OfFormat {
  public static final String PRECISION = "precision";
  public static final String MEASUREMENT_COLUMN = "measurement_column";

  static final InfluxOptions NONE = new InfluxOptions(null, "");

  static InfluxOptions read(Section route) throws ConfigException {
    String column =
        route.has(MEASUREMENT_COLUMN)
            ? route.require(MEASUREMENT_COLUMN, ForeignSyntax.IN_COLUMN, text -> text)
            : "";
    if (column.equalsIgnoreCase(InfluxFormat.TIME)) {
      throw route.error(MEASUREMENT_COLUMN, "time is the column of a line's time: name another");
    }
    return new InfluxOptions(route.find(PRECISION, Precision::parse), column);
  }

  @Override
  public List<String> values() {
    return List.of(precision == null ? "" : precision.label(), measurementColumn);
  }
}
