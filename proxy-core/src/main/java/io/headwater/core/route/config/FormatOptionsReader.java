package io.headwater.core.route.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.Values;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.model.Format;
import io.headwater.core.text.Text;
import java.nio.charset.Charset;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Reads the keys of a route that say how its text is written. */
final class FormatOptionsReader {
  static final List<String> KEYS = List.of("decimal_mark", "charset", "skip_lines", "columns");

  private static final int MAX_SKIP_LINES = 10_000;

  private FormatOptionsReader() {}

  static FormatOptions read(Section route, Format format) throws ConfigException {
    // A route that leaves its format as json takes CSV from senders whose content type names it.
    for (String key : List.of("skip_lines", "columns")) {
      if (route.has(key) && format != Format.CSV && format != Format.JSON) {
        throw route.error(key, key + " is for CSV: remove it, or write format: csv");
      }
    }
    if (route.has("charset")
        && Set.of(Format.RAW, Format.CBOR, Format.SPARKPLUG).contains(format)) {
      throw route.error("charset", "charset is for text, and this format is read as bytes");
    }
    return new FormatOptions(
        route.get("decimal_mark", Values::decimalMark, ""),
        route.find("charset", FormatOptionsReader::charset),
        route.find("skip_lines", Values.integer(0, MAX_SKIP_LINES)),
        columns(route));
  }

  private static Charset charset(String name) {
    try {
      return Charset.forName(name);
    } catch (IllegalArgumentException unknown) {
      throw new IllegalArgumentException(
          "write a charset's name, such as windows-1252, iso-8859-1 or utf-16le", unknown);
    }
  }

  private static List<String> columns(Section route) throws ConfigException {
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
    return List.copyOf(columns);
  }
}
