package io.headwater.core.route.config;

import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ForeignSyntax;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.format.FormatOptions;
import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.model.Priority;
import io.headwater.core.model.Routing;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.route.TableTemplate;
import io.headwater.core.shape.DropList;
import io.headwater.core.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;

/** Reads {@code routes}. */
public final class RoutesReader {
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
          "where",
          "filter",
          "device",
          "pick",
          "drop",
          "rename",
          "flatten",
          "keep",
          "headers",
          "set",
          "lookup",
          "compute",
          "time_field",
          "time_unit",
          "time_pattern",
          "time_zone",
          "drop_unknown",
          "system_columns",
          "decimal_mark",
          "charset");

  private RoutesReader() {}

  public static List<Route> read(
      Section root, Formats formats, Function<String, String> destination) throws ConfigException {
    List<Route> routes = new ArrayList<>();
    List<String> keys = new ArrayList<>(KEYS);
    formats.all().forEach(format -> keys.addAll(format.routeKeys()));
    Map<SourcePattern, Route> firstByMatch = new HashMap<>();
    Map<String, Section> byId = new HashMap<>();
    LookupReader lookups = new LookupReader();
    for (Section entry : root.list("routes", "a route")) {
      Route route = route(entry.allow(keys), formats, destination, lookups, firstByMatch);
      // A route with no where takes all that its match does.
      Section takesAll = byId.get(route.match().text());
      Section earlier = takesAll != null ? takesAll : byId.putIfAbsent(route.id(), entry);
      if (earlier == null) {
        firstByMatch.putIfAbsent(route.match(), route);
        routes.add(route);
      } else if (!entry.yieldsTo(earlier)) {
        String same = takesAll != null ? "match" : "match and where";
        boolean mayMove = takesAll != null && route.isConditional();
        throw entry.error(
            "match",
            "an earlier route has the same %s, so this one would never be used; it is at %s%s"
                .formatted(
                    same, earlier.place(), mayMove ? "; put a route with where above it" : ""));
      }
    }
    return List.copyOf(routes);
  }

  private static Route route(
      Section entry,
      Formats formats,
      Function<String, String> destination,
      LookupReader lookups,
      Map<SourcePattern, Route> firstByMatch)
      throws ConfigException {
    SourcePattern match = entry.require("match", ForeignSyntax.IN_MATCH, SourcePattern::new);
    if (entry.get("ignore", ValueParsers::bool, false) == entry.has("table")) {
      String both = entry.has("table") ? ", not both" : "";
      throw entry.error("ignore", "a route needs either a table or `ignore: true`" + both);
    }
    if (entry.has("filter") && !entry.has("table")) {
      throw entry.error("filter", "`ignore: true` ignores all that matches, so it takes no filter");
    }
    TableTemplate table = null;
    if (entry.has("table")) {
      Set<ForeignSyntax> unread = ForeignSyntax.but(ForeignSyntax.IN_ANY, ForeignSyntax.CAPTURE);
      table = entry.require("table", unread, TableTemplate::new);
      for (String capture : table.captures()) {
        requireCaptured(entry, "table", match, "{" + capture + "}");
      }
    }
    Route first = firstByMatch.get(match);
    PayloadFormat format =
        entry.get("format", formats::named, first == null ? JsonFormat.JSON : first.format());
    ShapeRules shaping = ShapeRulesReader.read(entry, match, format, formats, lookups.read(entry));
    ReadRules reading = ReadRulesReader.read(entry, match, formats, format, shaping);
    if (first != null && first.isConditional() && !format.isRaw()) {
      reading = decodedBy(first.reading(), reading, entry);
    }
    List<String> destinations =
        entry.isEmptyList("destinations")
            ? List.of(Routing.NO_DESTINATION)
            : entry.values("destinations", destination);
    Priority priority = entry.get("priority", ValueParsers.oneOf(Priority.class), Priority.NORMAL);
    Route route = new Route(match, table, reading, shaping, destinations, priority);
    if (entry.has("destinations") && destinations.isEmpty()) {
      throw entry.error(
          "destinations",
          "destinations is empty; name some, remove the line for the default ones, or write"
              + " `ignore: true` in place of the table");
    }
    if (shaping.systemColumns().contains(SystemColumn.HW_DEVICE) && DropList.namesDeviceOf(route)) {
      throw entry.error(
          "drop",
          "drop names the device's id, so hw_device would be empty; take it out of drop, or"
              + " hw_device out of system_columns");
    }
    ExpressionsReader.requireCredentialsKept(entry, route);
    return route;
  }

  /** A route with the same match as an earlier one gets only records that the earlier has read. */
  private static ReadRules decodedBy(ReadRules first, ReadRules own, Section entry)
      throws ConfigException {
    if (!own.format().equals(first.format())
        || !(own.options().equals(FormatOptions.NONE) || own.options().equals(first.options()))
        || (own.httpGet() && !first.httpGet())
        || (own.urlToken() && !first.urlToken())) {
      throw entry.error(
          "format",
          "the first route with this match receives and decodes its messages, and this one has"
              + " other keys for that, such as format or http_get; move them to the first");
    }
    return own.decodedBy(first);
  }

  /** Refuses a text that is a capture which the route's pattern lacks. */
  static void requireCaptured(Section entry, String key, SourcePattern match, String text)
      throws ConfigException {
    Matcher capture = TableTemplate.CAPTURE.matcher(text);
    if (capture.matches() && !match.captures().contains(capture.group(1))) {
      throw entry.error(key, key + " has " + Text.quote(text) + ", which match does not capture");
    }
  }
}
