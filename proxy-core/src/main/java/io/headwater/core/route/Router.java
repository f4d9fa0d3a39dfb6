package io.headwater.core.route;

import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.Routing;
import io.headwater.core.model.TableName;
import io.headwater.core.text.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Picks a message's table and format. Immutable. */
public final class Router {
  /** The route of a message that waits for the fleet file. No real route's id can begin so. */
  public static final String AWAITED_ROUTE = "#fleet";

  private static final String SYSTEM = "$SYS";
  private static final Route IGNORE_SYSTEM =
      new Route(new SourcePattern(SYSTEM + "/#"), null, JsonFormat.JSON);

  private final List<Entry> entries = new ArrayList<>();

  /** The routes that name {@code $SYS}, and then a route that ignores all other such topics. */
  private final List<Entry> systemEntries = new ArrayList<>();

  private final Map<String, TimeRules> timeRules = new HashMap<>();
  private final @Nullable TableName unroutedTable;
  private final List<String> defaults;
  private final Awaited awaited;

  /** The fleet file that is not in force, and whose routes may drop a field of any message. */
  public enum Awaited {
    NOTHING,
    /** Nothing goes to the unrouted table. */
    FIRST_FILE,
    /** Nor does a source that is a table's name go to that table. */
    LOST_FILE
  }

  private record Entry(
      Route route, String id, @Nullable TableName fixedTable, List<String> destinations) {}

  /** A router whose targets name destinations as the routes do, and by default all. */
  public Router(List<Route> routes, @Nullable TableName unroutedTable) {
    this(routes, unroutedTable, List.of(), UnaryOperator.identity());
  }

  /** A router that has all its routes. */
  public Router(
      List<Route> routes,
      @Nullable TableName unroutedTable,
      List<String> defaults,
      UnaryOperator<String> keyOf) {
    this(routes, unroutedTable, defaults, keyOf, Awaited.NOTHING);
  }

  /**
   * A router for a store.
   *
   * @param defaults the destinations of a message whose route names none, or that has no route;
   *     none means all
   * @param keyOf the store's key for a destination's name
   */
  public Router(
      List<Route> routes,
      @Nullable TableName unroutedTable,
      List<String> defaults,
      UnaryOperator<String> keyOf,
      Awaited awaited) {
    this.awaited = awaited;
    this.defaults = defaults.stream().map(keyOf).toList();
    this.unroutedTable = unroutedTable;
    for (Route route : routes) {
      List<String> names = route.destinations().isEmpty() ? defaults : route.destinations();
      entries.add(
          new Entry(route, route.id(), route.fixedTable(), names.stream().map(keyOf).toList()));
      timeRules.putIfAbsent(route.id(), route.shaping().time());
    }
    entries.stream()
        .filter(one -> isSystem(one.route().match().text()))
        .forEach(systemEntries::add);
    systemEntries.add(new Entry(IGNORE_SYSTEM, IGNORE_SYSTEM.id(), null, this.defaults));
  }

  /** Whether a source is below {@code $SYS}, where MQTT brokers report on themselves. */
  public static boolean isSystem(String source) {
    return source.startsWith(SYSTEM)
        && (source.length() == SYSTEM.length() || source.charAt(SYSTEM.length()) == '/');
  }

  /** Whether a queued record went to the unrouted table, since nothing else took it. */
  public static boolean wentToUnroutedTable(Routing routing) {
    return routing.route().isEmpty() && routing.namedTable().isEmpty() && routing.format().isRaw();
  }

  /** Routes a message that has no content type. */
  public RouteTarget route(String source, String namedTable) {
    return route(source, namedTable, JsonFormat.JSON);
  }

  /**
   * Takes the first of: the table that the sender named, the first matching route, the source if it
   * is a table's name, and the unrouted table. A {@code $SYS} source is ignored unless a route
   * names {@code $SYS}.
   *
   * @param namedTable empty if the sender named none
   * @param declared the format that the content type names, else JSON
   */
  public RouteTarget route(String source, String namedTable, PayloadFormat declared) {
    if (!namedTable.isEmpty()) {
      return named(namedTable, declared);
    }
    for (Entry entry : entriesFor(source)) {
      Map<String, String> captured = entry.route().match().match(source);
      if (captured != null) {
        Route route = entry.route();
        ReadRules reading =
            route.format() == JsonFormat.JSON
                ? route.reading().withFormat(declared)
                : route.reading();
        return route.isConditional()
            ? conditional(source, reading)
            : routed(entry, captured, reading);
      }
    }
    Routing bySource = new Routing("", "", declared, defaults);
    TableName table = TableName.parse(source);
    if (table != null && awaited != Awaited.LOST_FILE) {
      return new RouteTarget.Table(table, bySource, declared);
    }
    if (awaited != Awaited.NOTHING) {
      return new RouteTarget.None(
          "no table for " + Text.quote(source) + " until a fleet file is in force",
          new Routing("", AWAITED_ROUTE, declared, defaults),
          table != null || unroutedTable != null);
    }
    if (unroutedTable != null) {
      return new RouteTarget.Table(
          unroutedTable, new Routing("", "", RawFormat.RAW, defaults), RawFormat.RAW);
    }
    return new RouteTarget.None(
        "no table for "
            + Text.quote(source)
            + ": send to a name of the form catalog.schema.table,"
            + " or add a route or unrouted_table to the config",
        bySource);
  }

  /** Whether the first route that matches the source takes an HTTP GET. */
  public boolean takesHttpGet(String source) {
    return routeOf(source).filter(route -> route.reading().httpGet()).isPresent();
  }

  /** Whether the first route that matches the source takes a token in the URL. */
  public boolean takesUrlToken(String source) {
    return routeOf(source).filter(route -> route.reading().urlToken()).isPresent();
  }

  /** The time rules of the route with this {@link Route#id}. */
  public TimeRules timeRulesOf(String id) {
    return timeRules.getOrDefault(id, TimeRules.NONE);
  }

  public List<PayloadFormat> formats() {
    return entries.stream().map(entry -> entry.route().format()).distinct().toList();
  }

  /** The first route that matches the source. */
  public Optional<Route> routeOf(String source) {
    return entriesFor(source).stream()
        .map(Entry::route)
        .filter(route -> route.match().matches(source))
        .findFirst();
  }

  /** See {@link Route#candidates}. */
  public List<Route> candidatesFor(String source) {
    return Route.candidates(entriesFor(source).stream().map(Entry::route).toList(), source);
  }

  /** The keys of the destinations of a message that no route gives any; none means all. */
  public List<String> defaultDestinations() {
    return defaults;
  }

  /** The first route decodes for all. A later raw route takes a record's JSON as its payload. */
  private RouteTarget conditional(String source, ReadRules first) {
    List<RouteTarget.Branch> branches = new ArrayList<>(2);
    for (Entry entry : entriesFor(source)) {
      Route route = entry.route();
      Map<String, String> captured = route.match().match(source);
      if (captured != null) {
        ReadRules reading =
            route.format().isRaw() ? route.reading() : route.reading().withFormat(first.format());
        branches.add(new RouteTarget.Branch(route, captured, routed(entry, captured, reading)));
        if (!route.isConditional()) {
          break;
        }
      }
    }
    return new RouteTarget.Conditional(first.forDecoding(), branches);
  }

  private List<Entry> entriesFor(String source) {
    return isSystem(source) ? systemEntries : entries;
  }

  private RouteTarget named(String name, PayloadFormat format) {
    Routing routing = new Routing(name, "", format, defaults);
    TableName table = TableName.parse(name);
    return table != null
        ? new RouteTarget.Table(table, routing, format)
        : new RouteTarget.None(
            "the table name " + Text.quote(name) + " is not of the form " + TableName.FORM,
            routing);
  }

  private static RouteTarget routed(Entry entry, Map<String, String> captured, ReadRules reading) {
    Route route = entry.route();
    Routing routing = new Routing("", entry.id(), reading.format(), entry.destinations());
    String device = captured.getOrDefault(route.reading().deviceCapture(), "");
    TableTemplate template = route.table();
    if (template == null) {
      return new RouteTarget.Ignore(routing, device);
    }
    TableName fixed = entry.fixedTable();
    TableName table = fixed != null ? fixed : TableName.parse(template.fill(captured));
    if (table != null) {
      return new RouteTarget.Table(table, routing, reading, device);
    }
    String name = Text.quote(template.fill(captured));
    return new RouteTarget.None(
        "the route %s gives this source the table name %s, which is not of the form %s"
            .formatted(Text.quote(routing.route()), name, TableName.FORM),
        routing);
  }
}
