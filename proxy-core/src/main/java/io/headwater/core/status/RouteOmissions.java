package io.headwater.core.status;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.headwater.core.text.Text;
import io.headwater.core.watch.OmissionCounts;
import java.util.List;

/** The counts of one route's omissions. */
public record RouteOmissions(String route, @JsonUnwrapped OmissionTotals omissions) {
  public static List<RouteOmissions> of(OmissionCounts counts) {
    return counts.routes().stream()
        .map(
            route ->
                new RouteOmissions(route, OmissionTotals.of(kind -> counts.count(route, kind))))
        .toList();
  }

  /** The counts as a phrase, such as {@code 3 filtered on the route 'events/#'}. */
  public String inWords() {
    return omissions.inWords()
        + switch (route) {
          case OmissionCounts.NO_ROUTE -> " with no route";
          case OmissionCounts.OTHER_ROUTES -> " on other routes";
          default -> " on the route " + Text.quote(route);
        };
  }
}
