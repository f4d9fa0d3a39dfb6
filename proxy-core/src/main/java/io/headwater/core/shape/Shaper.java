package io.headwater.core.shape;

import io.headwater.core.destination.Row;
import io.headwater.core.format.AlternateReadings;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.route.TimeRules;
import io.headwater.core.text.Sizes;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns a queued record into its row, as its route says today. A record whose route has been
 * removed keeps the shape that the route last had. Thread-safe.
 */
public final class Shaper {
  /** The side state that holds each route's last definition, by {@link Routing#route}. */
  public static final String NAMESPACE = "routes";

  private static final Logger LOG = LoggerFactory.getLogger(Shaper.class);
  private static final int MAX_ADOPTED_BYTES = 16 * Sizes.KB;

  private final @Nullable StoredRoutes storedRoutes;
  private final FlatColumnOwners owners;
  private volatile RouteSet routeSet;

  private record RouteSet(
      List<Route> routes, Map<String, RouteShape> shapes, Set<String> stored, String fingerprint) {}

  private Shaper(List<Route> routes, @Nullable StoredRoutes storedRoutes, FlatColumnOwners owners) {
    this.owners = owners;
    this.storedRoutes = storedRoutes;
    this.routeSet = buildRouteSet(routes, Map.of());
  }

  /** A shaper for today's routes and those that the queue remembers. Blocks. */
  public static Shaper open(List<Route> routes, RecordQueue queue) throws IOException {
    Shaper shaper = new Shaper(routes, new StoredRoutes(queue), new FlatColumnOwners(queue));
    shaper.applyConfig(routes);
    return shaper;
  }

  /** Makes these the current routes, and keeps the shapes of the removed ones. Blocks. */
  public synchronized void applyConfig(List<Route> routes) {
    Map<String, byte[]> definitions = new HashMap<>();
    shapesOf(routes).forEach((route, shape) -> definitions.put(route, RouteCodec.encode(shape)));
    remember(definitions, routes);
    try {
      save();
    } catch (IOException e) {
      // A gateway with a full disk must still start, or its backlog could never leave.
      LOG.warn("Keep the routes in the config until the queue takes writes: {}", e.getMessage());
    }
  }

  /** Repeats a refused write of routes or column names. Blocks if there was such a write. */
  public synchronized void save() throws IOException {
    Objects.requireNonNull(storedRoutes).save();
    owners.save();
  }

  /** A shaper that knows only these routes and stores nothing. */
  public static Shaper of(List<Route> routes) {
    return new Shaper(routes, null, new FlatColumnOwners());
  }

  /**
   * Stores and uses another gateway's {@link #NAMESPACE} entries, where this gateway lacks them.
   * Entries that cannot be read are left out, so their records are unfit. Blocks.
   */
  public synchronized void adopt(Map<String, byte[]> definitions) throws IOException {
    Map<String, byte[]> lacking = new HashMap<>();
    definitions.forEach(
        (route, definition) -> {
          if (lacking.size() < StoredRoutes.MAX_RETIRED
              && !routeSet.stored().contains(route)
              && route.length() + definition.length <= MAX_ADOPTED_BYTES
              && RouteCodec.decode(route, definition) != null) {
            lacking.put(route, definition);
          }
        });
    if (!lacking.isEmpty()) {
      remember(lacking, routeSet.routes());
    }
    if (!definitions.isEmpty()) {
      save();
    }
  }

  /** A hash of the routes, adopted ones included, that is the same after a restart. */
  public String fingerprint() {
    return routeSet.fingerprint();
  }

  /** The column name that {@code flatten} makes of one key. */
  public static String flatName(String key) {
    return FieldWalk.columnName(key);
  }

  public ShapedRow shape(QueuedRecord record) throws UnfitException {
    Envelope envelope = record.envelope();
    if (OtlpRecords.covers(envelope)) {
      return OtlpRecords.shape(record);
    }
    Row row = rowOf(record);
    String route = envelope.routing().route();
    if (route.isEmpty()) {
      Format format = envelope.routing().format();
      return new ShapedRow(row, FitRules.NO_ROUTE.forFormat(row, format, name -> name));
    }
    RouteShape shape = routeSet.shapes().get(route);
    if (shape == null) {
      String why =
          routeSet.stored().contains(route)
              ? "whose stored form is damaged or from a later version: upgrade, or"
              : "which this gateway does not know:";
      throw new UnfitException(
          "the record came by the route %s, %s add a route for its source to the config"
              .formatted(Text.quote(route), why));
    }
    return shape.apply(row, envelope, owners);
  }

  /** A record's source and device, redacted. An unknown route may have dropped any field. */
  public RedactedOrigin redactedOrigin(Envelope envelope) {
    String route = envelope.routing().route();
    RouteShape shape = routeSet.shapes().get(route);
    return shape == null
        ? new RedactedOrigin(envelope.source(), envelope.sender().device(), !route.isEmpty())
        : shape.redactedOrigin(envelope);
  }

  /** The headers of the dead-letter table's row about a record with this envelope. */
  public List<Header> deadLetterRowHeaders(Envelope about) {
    return DeadLetterRowRedactor.headers(routeSet.shapes().get(about.routing().route()));
  }

  /**
   * Checks that a dead letter may leave its route for another, or for none.
   *
   * @throws UnfitException if the move would send fields that the letter's own route hides
   */
  public void requireSameDrops(String ownRoute, String otherRoute) throws UnfitException {
    RouteShape own = routeSet.shapes().get(ownRoute);
    RouteShape other = routeSet.shapes().get(otherRoute);
    if (own != null && !(other == null ? ShapeRules.NONE : other.rules()).hidesAllOf(own.rules())) {
      throw new UnfitException(
          "it came by the route "
              + Text.quote(ownRoute)
              + ", whose drop or pick would no longer apply: give them to the route that takes its"
              + " source, or add a route with the old match");
    }
  }

  /** The time rules of the route that would have sent a record to the table it named, or null. */
  public @Nullable TimeRules bypassedTimeRules(Envelope envelope) {
    TableName named = TableName.parse(envelope.routing().namedTable());
    RouteShape shape =
        shapeOf(envelope.source(), route -> named != null && named.equals(route.fixedTable()));
    return shape == null ? null : shape.fit().time();
  }

  /** A record's row before any route's steps. */
  private Row rowOf(QueuedRecord record) {
    Row polled = PolledRecords.rowOf(record);
    if (polled != null) {
      return polled;
    }
    Format format = record.envelope().routing().format();
    if (format.isRaw()) {
      RedactedOrigin origin = redactedOrigin(record.envelope());
      return new Row(
          RawFormat.row(record, origin.source(), origin.device()), format.timestampFields());
    }
    byte[] payload =
        DeadLetterRowRedactor.covers(record)
            ? DeadLetterRowRedactor.redact(record, source -> shapeOf(source, route -> true))
            : format.withReceipt(record.payload(), record.envelope().receipt());
    byte[] fields = AlternateReadings.strip(payload);
    Row row = new Row(fields, format.timestampFields());
    return fields == payload ? row : row.withAlternateReadings(AlternateReadings.of(payload));
  }

  /** The shape of the first wanted route in today's config that matches a source, or null. */
  private @Nullable RouteShape shapeOf(String source, Predicate<Route> isWanted) {
    RouteSet now = routeSet;
    return now.routes().stream()
        .filter(isWanted.and(route -> route.match().matches(source)))
        .findFirst()
        .map(route -> now.shapes().get(route.match().text()))
        .orElse(null);
  }

  private void remember(Map<String, byte[]> definitions, List<Route> routes) {
    StoredRoutes kept = Objects.requireNonNull(storedRoutes);
    kept.remember(definitions, shapesOf(routes).keySet());
    routeSet = buildRouteSet(routes, kept.definitions());
  }

  private static Map<String, RouteShape> shapesOf(List<Route> routes) {
    Map<String, RouteShape> shapes = new HashMap<>();
    for (Route route : routes) {
      if (route.table() != null) {
        RouteShape shape = new RouteShape(route.match(), RouteShape.Definition.of(route));
        shapes.putIfAbsent(route.match().text(), shape);
      }
    }
    return shapes;
  }

  private static RouteSet buildRouteSet(List<Route> routes, Map<String, byte[]> stored) {
    Map<String, RouteShape> shapes = shapesOf(routes);
    stored.forEach(
        (route, bytes) -> shapes.computeIfAbsent(route, key -> RouteCodec.decode(key, bytes)));
    String fingerprint = RouteCodec.fingerprint(routes, shapes);
    return new RouteSet(List.copyOf(routes), shapes, Set.copyOf(stored.keySet()), fingerprint);
  }
}
