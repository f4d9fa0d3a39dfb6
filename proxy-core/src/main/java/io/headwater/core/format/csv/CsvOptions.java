package io.headwater.core.format.csv;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.text.Text;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A route's keys for CSV, which settle what a file's own lines leave in doubt.
 *
 * @param skipLines the lines above the header; null if the route does not say
 * @param columns the names for a file that has no header; or none
 */
record CsvOptions(@Nullable Integer skipLines, List<String> columns)
    implements FormatOptions.OfFormat {
  static final CsvOptions NONE = new CsvOptions(null, List.of());

  private static final int MAX_SKIP_LINES = 10_000;

  static CsvOptions read(Section route) throws ConfigException {
    Integer skipLines = route.find("skip_lines", ValueParsers.integer(0, MAX_SKIP_LINES));
    List<String> columns = route.values("columns", text -> text);
    boolean isPastedHeader = columns.size() == 1 && columns.get(0).matches("(?s).*[;|\t].*");
    if (route.has("columns") && (columns.isEmpty() || isPastedHeader)) {
      throw route.error("columns", "columns is a list of names, such as [time, temp]");
    }
    Set<String> distinct = new HashSet<>();
    for (String name : columns) {
      if (name.isEmpty() || !distinct.add(name.toLowerCase(Locale.ROOT))) {
        throw route.error(
            "columns",
            "each column needs a name of its own, which " + Text.quote(name) + " is not");
      }
    }
    return new CsvOptions(skipLines, List.copyOf(columns));
  }

  @Override
  public List<String> values() {
    return Stream.concat(Stream.of(String.valueOf(skipLines)), columns.stream()).toList();
  }
}
