package io.headwater.core.ingest;

import io.headwater.core.auth.Principal;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Refusal.Kind;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.Router;
import io.headwater.core.text.Text;
import java.util.List;

/**
 * The part of the config that routes and admits messages, and that a reload can change.
 *
 * @param allowedTables the tables that may be written at all
 */
public record IngestPolicy(Router router, TableGrant allowedTables) {
  /**
   * Takes the quotes out of a decoder's reason if they may show a field that a route drops. A
   * format with fixed columns quotes only measurements, which no route can drop.
   */
  Refusal withoutHiddenFields(Refusal why, Envelope envelope) {
    List<Route> routes =
        envelope.routing().route().isEmpty() ? List.of() : router.candidatesFor(envelope.source());
    return routes.stream().anyMatch(route -> route.shaping().hidesFields())
            && !routes.get(0).format().hasFixedColumns()
        ? new Refusal(why.kind(), Text.withoutQuotes(why.reason()))
        : why;
  }

  /**
   * Checks what can be checked before a message is decoded. If its records choose among routes, one
   * route that the sender may use is enough for now.
   */
  void requireAllowed(Principal principal, RouteTarget target) throws Refusal {
    if (target instanceof RouteTarget.Table table) {
      requireAllowed(principal, table.table());
    } else if (target instanceof RouteTarget.Conditional routes
        && routes.branches().stream()
            .allMatch(
                one ->
                    one.target() instanceof RouteTarget.Table table
                        && !allows(principal, table.table()))) {
      requireAllowed(principal, routes.branches().get(0).target());
    }
  }

  boolean allows(Principal principal, TableName table) {
    return allowedTables.covers(table) && principal.mayWrite(table);
  }

  void requireAllowed(Principal principal, TableName table) throws Refusal {
    if (!allowedTables.covers(table)) {
      throw new Refusal(Kind.FORBIDDEN, table + " is not among the gateway's allowed_tables");
    }
    if (!principal.mayWrite(table)) {
      throw new Refusal(
          Kind.FORBIDDEN, "the client " + principal.name() + " may not write " + table);
    }
  }
}
