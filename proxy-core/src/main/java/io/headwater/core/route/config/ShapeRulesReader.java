package io.headwater.core.route.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ForeignSyntax;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.config.YamlScalar;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.redact.Credentials;
import io.headwater.core.route.Lookup;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TableTemplate;
import io.headwater.core.route.TimeRules;
import io.headwater.core.shape.DropList;
import io.headwater.core.text.Text;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.TimePattern;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the keys of a route that act on the way out. */
final class ShapeRulesReader {
  private static final Set<ForeignSyntax> IN_DROP =
      ForeignSyntax.but(ForeignSyntax.IN_PATH, ForeignSyntax.LEADING_DOT);

  /** The syntax refused in a field that is mapped to one column, and so is no list or condition. */
  private static final Set<ForeignSyntax> IN_SOURCE =
      ForeignSyntax.but(ForeignSyntax.IN_PATH, ForeignSyntax.NAMES, ForeignSyntax.COMPARISON);

  private static final Pattern WORDS = Pattern.compile("[\\p{L}\\d_.-]+(\\s+[\\p{L}\\d_.-]+)+");

  private ShapeRulesReader() {}

  static ShapeRules read(
      Section route,
      SourcePattern match,
      PayloadFormat format,
      Formats formats,
      @Nullable Lookup lookup)
      throws ConfigException {
    ShapeRules rules =
        new ShapeRules(
            route.has("pick") ? route.fieldPath("pick") : "",
            columns(route, "keep"),
            route.get("flatten", ValueParsers::bool, false),
            drop(route, match, format.isRaw()),
            columns(route, "rename"),
            columns(route, "headers"),
            constants(route.section("set"), match),
            new TimeRules(
                route.has("time_field") ? route.fieldPath("time_field") : null,
                route.find("time_unit", EpochUnit::parse),
                route.find("time_pattern", TimePattern::checked),
                route.find("time_zone", ValueParsers::zone)),
            route.get("drop_unknown", ValueParsers::bool, false),
            Set.copyOf(route.values("system_columns", ValueParsers.oneOf(SystemColumn.class))),
            ExpressionsReader.computed(route, lookup),
            lookup);
    requireNothingDroppedAdded(route, match, rules);
    requireNothingNeededDropped(route, rules);
    Map<String, List<String>> fieldsByKey = new LinkedHashMap<>();
    fieldsByKey.put("drop", rules.drop());
    fieldsByKey.put("pick", rules.pick().isEmpty() ? List.of() : List.of(rules.pick()));
    fieldsByKey.put("keep", List.copyOf(rules.keep().keySet()));
    fieldsByKey.put("rename", List.copyOf(rules.rename().keySet()));
    format.checkFields(route, fieldsByKey, formats.all());
    return rules;
  }

  private static List<String> drop(Section route, SourcePattern match, boolean isRaw)
      throws ConfigException {
    List<String> drop = new ArrayList<>();
    for (YamlScalar entry : route.names("drop", IN_DROP, TableTemplate.CAPTURE)) {
      if (!entry.isLiteral()) {
        RoutesReader.requireCaptured(route, "drop", match, entry.text());
      }
      if (!entry.isQuoted() && lacksCommas(entry.text())) {
        throw route.error(
            "drop",
            "drop has %s, which looks like several names; write [a, b], or put one name in quotes"
                .formatted(Text.quote(entry.text())));
      }
      drop.add(entry.text());
    }
    if (isRaw && (drop.contains("payload") || drop.contains(".payload"))) {
      drop.add("payload_base64");
    }
    return List.copyOf(drop);
  }

  /** Whether an entry looks like several names. A heading such as Wind Speed is one name. */
  private static boolean lacksCommas(String entry) {
    return WORDS.matcher(entry).matches()
        && (!Character.isUpperCase(entry.charAt(0))
            || Stream.of(entry.split("[\\s.]+")).anyMatch(Credentials::isListed));
  }

  /** Refuses a name in drop that would still leave the gateway, as a capture or a header. */
  private static void requireNothingDroppedAdded(
      Section route, SourcePattern match, ShapeRules rules) throws ConfigException {
    for (String entry : rules.drop()) {
      String dropped = "drop has " + Text.quote(entry) + ", which ";
      String alone = "write \"." + entry + "\" to drop only the payload's own field";
      for (String capture : match.captures()) {
        if (capture.equalsIgnoreCase(entry) && !rules.dropsCapture(capture)) {
          String both = "add \"{" + capture + "}\" to drop that too";
          throw route.error("drop", dropped + "match captures; " + both + ", or " + alone);
        }
      }
      for (Map.Entry<String, String> header : rules.headers().entrySet()) {
        if (entry.equalsIgnoreCase(header.getKey()) || entry.equalsIgnoreCase(header.getValue())) {
          throw route.error("drop", dropped + "headers adds; take it out there, or " + alone);
        }
      }
    }
  }

  /** Refuses an entry in drop that would also take a nested field that keep or rename needs. */
  private static void requireNothingNeededDropped(Section route, ShapeRules rules)
      throws ConfigException {
    DropList drop = new DropList(rules);
    for (String path : rules.keep().keySet()) {
      if (drop.names(path)) {
        throw needed(route, "keep", path);
      }
    }
    String picked = rules.pick().isEmpty() ? "" : rules.pick() + ".";
    for (String path : rules.rename().keySet()) {
      if (drop.names(picked + path) && rules.drop().stream().noneMatch(path::equalsIgnoreCase)) {
        throw needed(route, "rename", path);
      }
    }
  }

  private static ConfigException needed(Section route, String key, String path) {
    String why =
        ", which drop names, since it acts at any depth; take one out, or begin the entry in"
            + " drop with a dot to drop only that path";
    return route.error(key, key + " has " + Text.quote(path) + why);
  }

  private static Map<String, String> columns(Section route, String key) throws ConfigException {
    Section pairs = route.section(key);
    Map<String, String> columns = new LinkedHashMap<>();
    for (String from : pairs.keys(IN_SOURCE)) {
      columns.put(from, pairs.require(from, ForeignSyntax.IN_COLUMN, text -> text));
    }
    return columns;
  }

  private static Map<String, String> constants(Section set, SourcePattern match)
      throws ConfigException {
    Map<String, String> constants = new LinkedHashMap<>();
    for (String column : set.keys(ForeignSyntax.IN_COLUMN)) {
      YamlScalar value = set.scalar(column, ForeignSyntax.IN_CONSTANT);
      String text = value.text();
      JsonSlice json = value.isQuoted() ? JsonSlice.string(text) : JsonSlice.typed(text);
      if (value.isTrueOrFalse()) {
        json = JsonSlice.of(text.toLowerCase(Locale.ROOT));
      } else if (value.isNull()) {
        json = JsonSlice.NULL;
      } else if (!value.isLiteral()
          && text.matches("[$:<%].+")
          && match.captures().contains(text.replaceAll("[$:<>%]", ""))) {
        throw set.error(
            column,
            column + " has " + Text.quote(text) + ", which " + ForeignSyntax.CAPTURE.advice());
      }
      constants.put(column, json.toString());
    }
    return constants;
  }
}
