package io.headwater.core.ingest;

import io.headwater.core.access.Principal;
import io.headwater.core.access.TableGrant;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Router;

/**
 * The part of the config that decides about messages, and can change while the gateway runs.
 *
 * @param allowedTables the tables that may be written at all
 */
public record Policy(Router router, TableGrant allowedTables) {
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
