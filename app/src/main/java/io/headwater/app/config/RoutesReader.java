package io.headwater.app.config;

import io.headwater.core.model.Format;
import io.headwater.core.route.Route;
import io.headwater.core.route.SourcePattern;
import java.util.ArrayList;
import java.util.List;

/** Reads {@code routes}. */
final class RoutesReader {
  private RoutesReader() {}

  static List<Route> read(Section root) throws ConfigException {
    List<Route> routes = new ArrayList<>();
    for (Section entry : root.list("routes", "a route")) {
      routes.add(route(entry));
    }
    return List.copyOf(routes);
  }

  private static Route route(Section entry) throws ConfigException {
    entry.allow("match", "table", "ignore", "format");
    SourcePattern match = entry.require("match", SourcePattern::new);
    if (entry.get("ignore", Values::bool, false) == entry.has("table")) {
      throw entry.error(
          "ignore",
          "a route needs either a table or `ignore: true`"
              + (entry.has("table") ? ", not both" : ""));
    }
    return new Route(
        match,
        entry.find("table", Values::table),
        entry.get("format", Values.oneOf(Format.class), Format.JSON));
  }
}
