package io.headwater.core.route;

import io.headwater.core.format.PayloadFormat;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;

/** Where the router sends a message. */
public sealed interface RouteTarget {
  Routing routing();

  /** The device's id, if the route takes it from the source; or empty. */
  default String device() {
    return "";
  }

  /** Into a table. The rules have the format that this message is read in. */
  record Table(TableName table, Routing routing, ReadRules reading, String device)
      implements RouteTarget {
    /** With no route. */
    Table(TableName table, Routing routing, PayloadFormat format) {
      this(table, routing, ReadRules.of(format), "");
    }
  }

  /** Nowhere, by a route's choice. */
  record Ignore(Routing routing, String device) implements RouteTarget {
    public Ignore(Routing routing) {
      this(routing, "");
    }
  }

  /** Nowhere, for want of a table. */
  record None(String reason, Routing routing) implements RouteTarget {}
}
