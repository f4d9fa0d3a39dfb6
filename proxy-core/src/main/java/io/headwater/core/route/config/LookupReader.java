package io.headwater.core.route.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.lookup.LookupFile;
import io.headwater.core.lookup.LookupTable;
import io.headwater.core.model.Refusal;
import io.headwater.core.route.Lookup;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@code lookup} of each route in one config. Routes that name one file share its table.
 */
final class LookupReader {
  private final Map<LookupFile, LookupTable> tables = new HashMap<>();
  private long bytes;

  /** Reads the route's file, if it has one. Blocks. */
  @Nullable Lookup read(Section route) throws ConfigException {
    if (!route.has("lookup")) {
      return null;
    }
    Section lookup =
        route.section("lookup").allow("file", "key", "column", "charset", "decimal_mark");
    String key = lookup.fieldPath("key");
    String column = lookup.find("column", text -> text);
    LookupFile file =
        new LookupFile(
            lookup.path("file"),
            column != null
                ? List.of(column)
                : List.of(key, key.substring(key.lastIndexOf('.') + 1)),
            lookup.find("charset", ValueParsers::charset),
            lookup.get("decimal_mark", ValueParsers::decimalMark, ""));
    LookupTable table = tables.get(file);
    if (table == null) {
      table = load(lookup, file);
      tables.put(file, table);
    }
    return new Lookup(key, table.digest(), table);
  }

  private LookupTable load(Section lookup, LookupFile file) throws ConfigException {
    LookupTable table;
    try {
      table = file.read();
    } catch (IOException e) {
      throw lookup.error("file", file.path(), e);
    } catch (Refusal why) {
      // The CSV reader words its advice for payloads.
      String reason =
          why.reason().replace(" or name its columns in a route", "").replace("a route", "lookup");
      throw lookup.error("file", file.path() + ": " + reason);
    }
    bytes += table.bytes().length;
    if (bytes > LookupTable.MAX_TOTAL_BYTES) {
      throw lookup.error(
          "file",
          "the lookup files together take more than %s once they are read; make them smaller"
              .formatted(Sizes.format(LookupTable.MAX_TOTAL_BYTES)));
    }
    return table;
  }
}
