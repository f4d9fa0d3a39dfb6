package io.headwater.core.derive;

import static com.google.common.base.Preconditions.checkArgument;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ForeignSyntax;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.config.YamlScalar;
import io.headwater.core.format.registry.WindowFormat;
import io.headwater.core.model.Priority;
import io.headwater.core.model.Routing;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.text.Text;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code derived_tables}, and checks them against the routes and one another. */
public final class DerivedTablesReader {
  public static final String KEY = "derived_tables";

  private static final List<String> KEYS =
      List.of(
          "table",
          "from",
          "by",
          "every",
          "grace",
          "deadband",
          "at_least_every",
          "ignore",
          "destinations",
          "priority");
  private static final Pattern BAND =
      Pattern.compile("(\\d{1,30}(?:\\.\\d{0,30})?|\\.\\d{1,30})([eE][+-]?\\d{1,2})?\\h*(%?)");
  private static final Pattern NOTHING = Pattern.compile("(?!)");
  private static final Duration GRACE = Duration.ofSeconds(10);
  private static final Duration LONGEST_HEARTBEAT = Duration.ofDays(366);

  /** Covers the time from the close of a feeding window until its row is read. */
  private static final Duration HANDOVER = Duration.ofSeconds(3);

  private final Section root;
  private final List<Route> routes;
  private final Map<TableName, DerivedTable> tables = new LinkedHashMap<>();
  private final Map<TableName, Section> entries = new HashMap<>();

  private DerivedTablesReader(Section root, List<Route> routes) {
    this.root = root;
    this.routes = routes;
  }

  /**
   * The derived tables, each after the one that feeds it.
   *
   * @param destination accepts only a destination's name
   * @param defaults the default destinations; none means all
   */
  public static List<DerivedTable> read(
      Section root,
      List<Route> routes,
      Function<String, String> destination,
      List<String> defaults,
      TableGrant allowed)
      throws ConfigException {
    DerivedTablesReader reader = new DerivedTablesReader(root, routes);
    for (Section entry : root.list(KEY, "a derived table")) {
      DerivedTable table = table(entry.allow(KEYS), destination, defaults);
      for (TableName used : List.of(table.table(), table.from())) {
        if (!allowed.covers(used)) {
          String key = used.equals(table.table()) ? "table" : "from";
          throw entry.error(key, used + " is not among the allowed_tables");
        }
      }
      reader.add(table, entry);
    }
    return reader.checked();
  }

  private static DerivedTable table(
      Section entry, Function<String, String> destination, List<String> defaults)
      throws ConfigException {
    TableName table = entry.require("table", ValueParsers::table);
    TableName from = entry.require("from", ValueParsers::table);
    DerivedTable.Rule rule = rule(entry);
    Set<String> taken = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    if (rule instanceof DerivedTable.Deadband deadband) {
      taken.addAll(deadband.bands().keySet());
    }
    List<String> by = columns(entry, "by", taken);
    List<String> ignored = columns(entry, "ignore", taken);
    for (String name : by) {
      if (rule instanceof DerivedTable.Windows
          && Stream.of(WindowFormat.START, DerivedTable.COUNT).anyMatch(name::equalsIgnoreCase)) {
        throw entry.error("by", "a window's row has its own " + name + "; rename it in the route");
      }
    }
    List<String> named = entry.values("destinations", destination);
    if (entry.isEmptyList("destinations")) {
      named = List.of(Routing.NO_DESTINATION);
    } else if (entry.has("destinations") && named.isEmpty()) {
      throw entry.error("destinations", "destinations is empty; name some, or remove the line");
    }
    Priority priority = entry.get("priority", ValueParsers.oneOf(Priority.class), Priority.NORMAL);
    return new DerivedTable(
        table, from, by, ignored, rule, named.isEmpty() ? defaults : named, priority);
  }

  private static DerivedTable.Rule rule(Section entry) throws ConfigException {
    if (entry.has("every") == entry.has("deadband")) {
      String both = entry.has("every") ? ", not both; let one table feed another" : "";
      throw entry.error("every", "a derived table needs either every or deadband" + both);
    }
    if (entry.has("every")) {
      if (entry.has("at_least_every")) {
        throw entry.error("at_least_every", "at_least_every goes with deadband, not with every");
      }
      return new DerivedTable.Windows(
          entry.require("every", ValueParsers.duration(1000)),
          entry.get("grace", ValueParsers.duration(0), GRACE));
    }
    if (entry.has("grace")) {
      throw entry.error("grace", "grace goes with every, not with deadband");
    }
    Section widths = entry.section("deadband");
    SortedMap<String, DerivedTable.Band> bands = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : widths.keys(ForeignSyntax.IN_PATH)) {
      requireOwnColumn(widths, name, name);
      if (bands.put(name, widths.require(name, DerivedTablesReader::band)) != null) {
        throw widths.error(name, "deadband has " + Text.quote(name) + " twice");
      }
    }
    if (bands.isEmpty()) {
      throw entry.error(
          "deadband", "deadband names no column; write it as {level: 0.5, volts: 1%}");
    }
    return new DerivedTable.Deadband(
        Collections.unmodifiableSortedMap(bands),
        entry.find("at_least_every", ValueParsers.duration(1000, LONGEST_HEARTBEAT)));
  }

  private static DerivedTable.Band band(String text) {
    Matcher band = BAND.matcher(text);
    checkArgument(band.matches(), "write an amount such as 0.5, a share such as 1%, or 0");
    BigDecimal width = new BigDecimal(band.group(1) + Objects.toString(band.group(2), ""));
    return new DerivedTable.Band(width, !band.group(3).isEmpty());
  }

  private static List<String> columns(Section entry, String key, Set<String> taken)
      throws ConfigException {
    List<String> names = new ArrayList<>();
    for (YamlScalar name : entry.names(key, ForeignSyntax.IN_PATH, NOTHING)) {
      requireOwnColumn(entry, key, name.text());
      if (!taken.add(name.text())) {
        throw entry.error(
            key, Text.quote(name.text()) + " comes twice among by, deadband and ignore; keep one");
      }
      names.add(name.text());
    }
    return List.copyOf(names);
  }

  private static void requireOwnColumn(Section entry, String key, String name)
      throws ConfigException {
    if (SystemColumn.named(name) != null) {
      throw entry.error(
          key,
          name
              + " is filled only at delivery, so no derived table sees it; write device for the"
              + " device's id, or make a column in the route, as with a {capture} in its match");
    }
  }

  private void add(DerivedTable table, Section entry) throws ConfigException {
    for (DerivedTable other : tables.values()) {
      if (isSameTable(other.table(), table.table())) {
        if (entry.yieldsTo(entryOf(other))) {
          return;
        }
        throw entry.error("table", "an earlier derived table is " + table.table() + " too");
      }
    }
    tables.put(table.table(), table);
    entries.put(table.table(), entry);
  }

  private List<DerivedTable> checked() throws ConfigException {
    Iterator<Section> routeEntries = root.list("routes", "a route").iterator();
    for (Route route : routes) {
      Section entry = routeEntries.next();
      // A pulled entry that gave way to a local one has no route.
      while (!route.match().equals(entry.require("match", Set.of(), SourcePattern::new))) {
        entry = routeEntries.next();
      }
      requireReader(entry, route.destinations(), route.fixedTable());
    }
    Map<TableName, DerivedTable> ordered = new LinkedHashMap<>();
    for (DerivedTable table : tables.values()) {
      requireReader(entryOf(table), table.destinations(), table.table());
      requireDistinctTables(table);
      addAfterItsSource(table, new ArrayList<>(), ordered);
    }
    return List.copyOf(ordered.values());
  }

  private void requireReader(Section entry, List<String> destinations, @Nullable TableName table)
      throws ConfigException {
    if (destinations.contains(Routing.NO_DESTINATION)
        && tables.values().stream().noneMatch(reader -> reader.from().equals(table))) {
      String lack =
          table == null
              ? "a derived table can read only a table that is named in full"
              : "no entry of derived_tables is from " + table;
      throw entry.error(
          "destinations",
          "destinations is empty, and "
              + lack
              + ", so its records would go nowhere; name some, or remove the line for the default"
              + " ones");
    }
  }

  private void requireDistinctTables(DerivedTable derived) throws ConfigException {
    Section entry = entryOf(derived);
    TableName deadLetters = root.find("dead_letter_table", ValueParsers::table);
    if (derived.from().equals(deadLetters)) {
      throw entry.error(
          "from", "each destination has its own dead_letter_table, so none is a source");
    }
    List<@Nullable TableName> written = new ArrayList<>();
    routes.forEach(route -> written.add(route.fixedTable()));
    for (String key : List.of("unrouted_table", "dead_letter_table", "health_table")) {
      written.add(root.find(key, ValueParsers::table));
    }
    if (written.stream().anyMatch(other -> isSameTable(other, derived.table()))) {
      throw entry.error(
          "table", "the config sends other rows to " + derived.table() + "; give it its own table");
    }
    written.addAll(tables.keySet());
    for (TableName other : written) {
      if (isSameTable(other, derived.from()) && !written.contains(derived.from())) {
        throw entry.error("from", "from must be spelled as the table is: " + other);
      }
    }
  }

  /** Adds a table once its source is in, and has it wait for the windows that feed it. */
  private void addAfterItsSource(
      DerivedTable table, List<TableName> path, Map<TableName, DerivedTable> ordered)
      throws ConfigException {
    if (path.contains(table.table())) {
      String cycle = path.stream().map(TableName::name).collect(Collectors.joining(" from "));
      throw entryOf(table)
          .error("from", "a table cannot feed itself: " + cycle + " from " + table.table());
    }
    path.add(table.table());
    DerivedTable source = tables.get(table.from());
    if (source != null && !ordered.containsKey(source.table())) {
      addAfterItsSource(source, path, ordered);
    }
    DerivedTable.Rule rule = table.rule();
    DerivedTable.Windows feeding = windowsOf(table.from(), ordered);
    if (rule instanceof DerivedTable.Windows own && feeding != null) {
      Duration grace = own.grace().plus(feeding.grace()).plus(HANDOVER);
      rule = new DerivedTable.Windows(own.every(), grace, feeding.every());
    }
    ordered.putIfAbsent(
        table.table(),
        new DerivedTable(
            table.table(),
            table.from(),
            table.by(),
            table.ignored(),
            rule,
            table.destinations(),
            table.priority()));
  }

  /** The windows that a table's rows are, as made or as a deadband passed them; or null. */
  private static DerivedTable.@Nullable Windows windowsOf(
      TableName table, Map<TableName, DerivedTable> ordered) {
    DerivedTable derived = ordered.get(table);
    if (derived == null) {
      return null;
    }
    return derived.rule() instanceof DerivedTable.Windows windows
        ? windows
        : windowsOf(derived.from(), ordered);
  }

  private Section entryOf(DerivedTable table) {
    return Objects.requireNonNull(entries.get(table.table()));
  }

  /** Destinations take names in any letter case as one table, though the queue does not. */
  private static boolean isSameTable(@Nullable TableName one, TableName other) {
    return one != null && one.name().equalsIgnoreCase(other.name());
  }
}
