package io.headwater.app.config;

import io.headwater.core.decode.JsonSlice;
import io.headwater.core.decode.Scalars;
import io.headwater.core.model.Format;
import io.headwater.core.model.Priority;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.Text;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TableTemplate;
import io.headwater.core.route.TimeRules;
import io.headwater.core.time.EpochUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads {@code routes}. */
final class RoutesReader {
  private static final List<String> KEYS =
      List.of(
          "match",
          "table",
          "destinations",
          "priority",
          "ignore",
          "format",
          "http_get",
          "url_token",
          "split",
          "filter",
          "device",
          "pick",
          "drop",
          "rename",
          "flatten",
          "keep",
          "headers",
          "set",
          "time_field",
          "time_unit",
          "time_pattern",
          "time_zone",
          "drop_unknown",
          "system_columns");

  private RoutesReader() {}

  static List<Route> read(Section root, Function<String, String> destination)
      throws ConfigException {
    List<Route> routes = new ArrayList<>();
    List<String> keys = Stream.concat(KEYS.stream(), TextRulesReader.KEYS.stream()).toList();
    Set<SourcePattern> patterns = new HashSet<>();
    for (Section entry : root.list("routes", "a route")) {
      Route route = route(entry.allow(keys), destination);
      if (!patterns.add(route.match())) {
        throw entry.error(
            "match", "an earlier route has the same match, so this one would never be used");
      }
      routes.add(route);
    }
    return List.copyOf(routes);
  }

  private static Route route(Section entry, Function<String, String> destination)
      throws ConfigException {
    SourcePattern match = entry.require("match", SourcePattern::new);
    if (entry.get("ignore", Values::bool, false) == entry.has("table")) {
      throw entry.error(
          "ignore",
          "a route needs either a table or `ignore: true`"
              + (entry.has("table") ? ", not both" : ""));
    }
    if (entry.has("filter") && !entry.has("table")) {
      throw entry.error("filter", "`ignore: true` ignores all that matches, so it takes no filter");
    }
    TableTemplate table = entry.find("table", TableTemplate::new);
    if (table != null) {
      requireCaptures(entry, "table", match, table.captures());
    }
    return new Route(
        match,
        table,
        reading(entry, match),
        shaping(entry, match),
        entry.values("destinations", destination),
        entry.get("priority", Values.oneOf(Priority.class), Priority.NORMAL));
  }

  private static ReadRules reading(Section entry, SourcePattern match) throws ConfigException {
    String split = entry.get("split", text -> text, "true");
    boolean isSwitch = Values.isBool(split);
    Map<String, List<String>> filter = new LinkedHashMap<>();
    Section conditions = entry.section("filter");
    for (String path : conditions.keys()) {
      filter.put(path, conditions.values(path, text -> text));
      if (conditions.values(path, text -> text).isEmpty()) {
        throw conditions.error(path, "a filter needs a value, a list of values, or \"*\" for any");
      }
    }
    ReadRules rules =
        new ReadRules(
            entry.get("format", Values.oneOf(Format.class), Format.JSON),
            !isSwitch || Values.bool(split),
            isSwitch ? "" : split,
            filter,
            entry.get("device", text -> text, ""),
            TextRulesReader.read(entry),
            entry.get("http_get", Values::bool, false),
            entry.get("url_token", Values::bool, false));
    if (entry.has("device") && !rules.deviceCapture().isEmpty()) {
      requireCaptures(entry, "device", match, List.of(rules.deviceCapture()));
    }
    if (rules.httpGet() && rules.format() != Format.JSON && rules.format() != Format.FORM) {
      throw entry.error("http_get", "a query is read as a form, so http_get takes no other format");
    }
    if (rules.format() == Format.RAW
        && (!filter.isEmpty() || !isSwitch || !rules.devicePath().isEmpty())) {
      throw entry.error("format", "a raw payload has no fields for split, filter or device");
    }
    return rules;
  }

  private static ShapeRules shaping(Section entry, SourcePattern match) throws ConfigException {
    List<String> drop = entry.values("drop", text -> text);
    requireCaptures(
        entry,
        "drop",
        match,
        drop.stream()
            .filter(name -> name.startsWith("{") && name.endsWith("}"))
            .map(name -> name.substring(1, name.length() - 1))
            .toList());
    Map<String, String> constants = new LinkedHashMap<>();
    Section set = entry.section("set");
    for (String column : set.keys()) {
      Function<String, JsonSlice> parser = set.isQuoted(column) ? Scalars::string : Scalars::typed;
      constants.put(column, set.require(column, parser).toString());
    }
    return new ShapeRules(
        entry.get("pick", text -> text, ""),
        columns(entry, "keep"),
        entry.get("flatten", Values::bool, false),
        drop,
        columns(entry, "rename"),
        columns(entry, "headers"),
        constants,
        new TimeRules(
            entry.find("time_field", text -> text),
            entry.find("time_unit", EpochUnit::parse),
            entry.find("time_pattern", Values::timePattern),
            entry.find("time_zone", Values::zone)),
        entry.get("drop_unknown", Values::bool, false),
        Set.copyOf(entry.values("system_columns", Values.oneOf(SystemColumn.class))));
  }

  private static Map<String, String> columns(Section entry, String key) throws ConfigException {
    Section pairs = entry.section(key);
    Map<String, String> columns = new LinkedHashMap<>();
    for (String from : pairs.keys()) {
      columns.put(from, pairs.require(from, text -> text));
    }
    return columns;
  }

  private static void requireCaptures(
      Section entry, String key, SourcePattern match, List<String> used) throws ConfigException {
    for (String capture : used) {
      if (!match.captures().contains(capture)) {
        throw entry.error(
            key,
            key + " has " + Text.quote("{" + capture + "}") + ", which match does not capture");
      }
    }
  }
}
