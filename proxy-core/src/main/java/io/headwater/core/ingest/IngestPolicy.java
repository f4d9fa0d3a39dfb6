package io.headwater.core.ingest;

import io.headwater.core.auth.Principal;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Refusal.Kind;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.text.Text;

/**
 * The part of the config that routes and admits messages, and that a reload can change.
 *
 * @param allowedTables the tables that may be written at all
 */
public record IngestPolicy(Router router, TableGrant allowedTables) {
  /**
   * Takes the quotes out of a decoder's reason if they may show a field that the route drops. A
   * format with fixed columns quotes only measurements, which no route can drop.
   */
  Refusal withoutHiddenFields(Refusal why, Envelope envelope) {
    Route route =
        envelope.routing().route().isEmpty()
            ? null
            : router.routeOf(envelope.source()).orElse(null);
    return route != null && !route.format().hasFixedColumns() && route.shaping().hidesFields()
        ? new Refusal(why.kind(), Text.withoutQuotes(why.reason()))
        : why;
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
