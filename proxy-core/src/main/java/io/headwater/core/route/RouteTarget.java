package io.headwater.core.route;

import io.headwater.core.format.PayloadFormat;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import java.util.List;
import java.util.Map;

/** Where the router sends a message. */
public sealed interface RouteTarget {
  Routing routing();

  /** The device's id, if the route takes it from the source; or empty. */
  default String device() {
    return "";
  }

  /** The message is decoded, by rules that have the format in which it is read. */
  sealed interface Decodable extends RouteTarget {
    ReadRules reading();
  }

  /** One route that may take a record, with its captures. Its target is never conditional. */
  record Branch(Route route, Map<String, String> captures, RouteTarget target) {}

  /**
   * The first route has a {@code where}, so each record goes to the first branch that it passes.
   * What concerns the whole message, such as a payload that cannot be decoded, is the first's.
   */
  record Conditional(ReadRules reading, List<Branch> branches) implements Decodable {
    @Override
    public Routing routing() {
      return branches.get(0).target().routing();
    }

    @Override
    public String device() {
      return branches.get(0).target().device();
    }
  }

  /** The message goes into a table. */
  record Table(TableName table, Routing routing, ReadRules reading, String device)
      implements Decodable {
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

  /**
   * The message has no table.
   *
   * @param isKept whether it becomes a dead letter even where its sender could be refused
   */
  record None(String reason, Routing routing, boolean isKept) implements RouteTarget {
    None(String reason, Routing routing) {
      this(reason, routing, false);
    }
  }
}
