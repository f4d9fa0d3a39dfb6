package io.headwater.core.source;

import static io.headwater.core.config.ValueParsers.oneOf;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.source.SourceType.SourceEntry;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Reads the name and the type of each entry of {@code sources}. Its type reads the rest. */
public final class SourcesReader {
  /** A name is one level of a topic, and a folder's name too. */
  private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,63}");

  private static final int MAX_SOURCES = 1000;

  private SourcesReader() {}

  public static List<SourceEntry> read(Section root, List<SourceType> types, Path dataDir)
      throws ConfigException {
    List<String> known =
        types.stream().map(SourceType::entryType).filter(Objects::nonNull).toList();
    Section all = root.section("sources");
    if (all.keys().size() > MAX_SOURCES) {
      throw root.error("sources", "a gateway has at most " + MAX_SOURCES + " sources");
    }
    List<SourceEntry> entries = new ArrayList<>();
    for (String name : all.keys()) {
      if (!NAME.matcher(name).matches()) {
        throw all.error(
            name, "a source's name has 1 to 64 letters, digits, _ . or -, and no . or - first");
      }
      Section section = all.section(name);
      String type = section.require("type", oneOf(known, label -> label));
      entries.add(new SourceEntry(name, type, dataDir.resolve("sources").resolve(name), section));
    }
    return entries;
  }
}
