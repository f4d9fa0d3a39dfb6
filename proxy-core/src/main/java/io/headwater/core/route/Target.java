package io.headwater.core.route;

import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;

/** Where the router sends a message. */
public sealed interface Target {
  Routing routing();

  /** Into a table. */
  record Table(TableName table, Routing routing) implements Target {}

  /** Nowhere, by a route's choice. */
  record Ignore(Routing routing) implements Target {}

  /** Nowhere, for want of a table. */
  record None(String reason, Routing routing) implements Target {}
}
