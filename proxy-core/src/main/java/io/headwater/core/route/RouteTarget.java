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

  /** The message goes into a table. The rules have the format that the message is read in. */
  record Table(TableName table, Routing routing, ReadRules reading, String device)
      implements RouteTarget {
    /** A target for a message that no route took. */
    Table(TableName table, Routing routing, PayloadFormat format) {
      this(table, routing, ReadRules.of(format), "");
    }
  }

  /** A route ignores the message. */
  record Ignore(Routing routing, String device) implements RouteTarget {
    public Ignore(Routing routing) {
      this(routing, "");
    }
  }

  /** The message has no table. */
  record None(String reason, Routing routing) implements RouteTarget {}
}
