package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.core.text.Text;
import io.headwater.core.watch.Omission;
import io.headwater.core.watch.OmissionCounts;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The counts of what was left out, as the status and each device have them. */
public final class OmissionsJson {
  private OmissionsJson() {}

  /** Adds each total, and {@code routes} with the same counts for each route. */
  static void put(ObjectNode json, OmissionCounts omissions) {
    for (Omission kind : Omission.values()) {
      json.put(kind.label(), omissions.total(kind));
    }
    ArrayNode routes = json.putArray("routes");
    omissions
        .byRoute()
        .forEach(
            (route, counts) -> {
              ObjectNode one = routes.addObject().put("route", route);
              counts.forEach((kind, count) -> one.put(kind.label(), count));
            });
  }

  /** The counts that are not 0, such as {@code 3 filtered, 1 empty}. */
  public static String inWords(JsonNode counts) {
    return Stream.of(Omission.values())
        .filter(kind -> counts.path(kind.label()).asLong() > 0)
        .map(kind -> counts.path(kind.label()).asLong() + " " + kind.phrase())
        .collect(Collectors.joining(", "));
  }

  /** A phrase for each route, such as {@code 3 filtered on the route 'events/#'}. */
  public static List<String> byRoute(JsonNode json) {
    return json.path("routes")
        .valueStream()
        .map(route -> inWords(route) + where(route.path("route").asText()))
        .toList();
  }

  private static String where(String route) {
    return switch (route) {
      case OmissionCounts.NO_ROUTE -> " with no route";
      case OmissionCounts.OTHER_ROUTES -> " on other routes";
      default -> " on the route " + Text.quote(route);
    };
  }
}
