package io.headwater.core.destination.type;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.text.Sizes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads {@code destinations}.
 *
 * @param queueDiscards whether {@code queue.when_full} gives up records for every destination
 */
public record DestinationsReader(List<DestinationType> types, Path dataDir, boolean queueDiscards) {
  private static final Pattern NAME = Pattern.compile("[\\w-]{1,64}");
  private static final List<String> COMMON_KEYS = List.of("type", "when_full", "system_columns");

  private enum WhenBehind {
    BLOCK,
    DROP_OLDEST
  }

  public List<DestinationConfig> read(Section root) throws ConfigException {
    Section destinations = root.section("destinations");
    List<String> names = List.copyOf(destinations.keys());
    if (names.isEmpty()) {
      throw root.error(
          "destinations",
          "the config names no destination; add one, such as `destinations: {main: {type:"
              + " local}}`");
    }
    if (names.contains("type")) {
      throw destinations.error(
          "type", "give the destination a name, as in `destinations: {main: {type: local}}`");
    }
    List<DestinationConfig> all = new ArrayList<>();
    for (String name : names) {
      if (!NAME.matcher(name).matches()) {
        throw destinations.error(name, "a destination's name has 1 to 64 letters, digits, _ or -");
      }
      all.add(destination(name, destinations.section(name)));
      if (all.stream().filter(one -> one.type().isLocal()).count() > 1) {
        throw destinations.error(
            name, "there is one local database, so there can be only one local destination");
      }
    }
    return List.copyOf(all);
  }

  private DestinationConfig destination(String name, Section section) throws ConfigException {
    // A misspelt key is reported before a missing type, since the misspelt key may be the type.
    section.allow(keysOf(types));
    DestinationType type =
        section.require("type", ValueParsers.oneOf(types, DestinationType::name));
    section.allow(keysOf(List.of(type)));
    return new DestinationConfig(
        name,
        type,
        type.read(section, dataDir),
        ForwardSettingsReader.read(section, type),
        section.get("monthly_budget", ValueParsers.size(Sizes.MB, 1024 * 1024 * Sizes.GB), 0L),
        Set.copyOf(section.values("system_columns", ValueParsers.oneOf(SystemColumn.class))),
        dropsOldest(section));
  }

  private boolean dropsOldest(Section section) throws ConfigException {
    WhenBehind own = section.find("when_full", ValueParsers.oneOf(WhenBehind.class));
    if (own == WhenBehind.BLOCK && queueDiscards) {
      throw section.error(
          "when_full",
          "queue.when_full discards for every destination; to spare this one, take that key out"
              + " and give the others `when_full: drop_oldest`");
    }
    return own == WhenBehind.DROP_OLDEST;
  }

  private static List<String> keysOf(List<DestinationType> types) {
    Set<String> keys = new LinkedHashSet<>();
    for (DestinationType type : types) {
      keys.addAll(type.keys());
      keys.addAll(type.isLocal() ? List.of() : ForwardSettingsReader.UPLINK_KEYS);
    }
    keys.addAll(COMMON_KEYS);
    keys.addAll(ForwardSettingsReader.KEYS);
    return List.copyOf(keys);
  }
}
