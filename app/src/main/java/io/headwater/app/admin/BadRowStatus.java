package io.headwater.app.admin;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.run.Gateway;
import io.headwater.core.forward.badrows.BadRowReport;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** What the status and the liveness probe say while a destination keeps rejecting rows. */
public final class BadRowStatus {
  /** The health of a table or a destination that delivers, but slowly and at a cost. */
  public static final String DEGRADED = "degraded";

  private BadRowStatus() {}

  /** Adds to a table or a destination that has its health. Any health but ok stays. */
  static void put(ObjectNode json, Collection<BadRowReport> reports) {
    if (reports.isEmpty()) {
      return;
    }
    putCosts(json, reports);
    if (json.path("health").asText().equals("ok")) {
      BadRowReport dearest = Collections.max(reports, Comparator.comparing(BadRowReport::streams));
      json.put("health", DEGRADED)
          .put("last_error", dearest.reason())
          .put("advice", dearest.advice())
          .put("since", dearest.since().truncatedTo(ChronoUnit.SECONDS).toString());
    }
  }

  /** It may be public, so it leaves out the destination's reason, which can quote a row. */
  static String liveness(Gateway gateway) {
    ObjectNode json = JsonNodeFactory.instance.objectNode().put("alive", true);
    List<BadRowReport> reports =
        gateway.deliveries().stream()
            .flatMap(delivery -> delivery.forwarder().badRows().values().stream())
            .toList();
    if (!reports.isEmpty()) {
      json.put("health", DEGRADED);
      putCosts(json, reports);
      json.put("advice", "Rows are rejected. Run `headwater status` for the reason and the fix.");
    }
    return json.toString();
  }

  private static void putCosts(ObjectNode json, Collection<BadRowReport> reports) {
    json.put("rejected_rows", reports.stream().mapToLong(BadRowReport::rows).sum())
        .put("search_streams", reports.stream().mapToLong(BadRowReport::streams).sum());
  }
}
