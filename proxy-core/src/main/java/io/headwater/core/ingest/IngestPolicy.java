package io.headwater.core.ingest;

import io.headwater.core.auth.Principal;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Router;
import io.headwater.core.text.Text;

/**
 * The part of the config that decides about messages, and can change while the gateway runs.
 *
 * @param allowedTables the tables that may be written at all
 */
public record IngestPolicy(Router router, TableGrant allowedTables) {
  /**
   * A decoder's reason may quote the payload, with a field that its route drops. With fixed columns
   * it names only measurements, which no route can drop.
   */
  Refusal withoutHiddenFields(Refusal why, Envelope envelope) {
    boolean hides =
        !envelope.routing().route().isEmpty()
            && router
                .routeOf(envelope.source())
                .filter(route -> !route.format().hasFixedColumns())
                .filter(route -> route.shaping().hidesFields())
                .isPresent();
    return hides ? new Refusal(why.kind(), Text.withoutQuotes(why.reason())) : why;
  }

  void requireAllowed(Principal principal, TableName table) throws Refusal {
    if (!allowedTables.covers(table)) {
      throw new Refusal(
          Refusal.Kind.FORBIDDEN, table + " is not among the gateway's allowed_tables");
    }
    if (!principal.mayWrite(table)) {
      throw new Refusal(
          Refusal.Kind.FORBIDDEN, "the client " + principal.name() + " may not write " + table);
    }
  }
}
