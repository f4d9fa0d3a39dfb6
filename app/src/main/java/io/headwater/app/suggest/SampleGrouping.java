package io.headwater.app.suggest;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.RouteTarget;
import io.headwater.core.route.Router;
import io.headwater.core.route.SourcePattern;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Sorts samples by the route that they need, and plans each route. */
final class SampleGrouping {
  private final Suggestion.Options options;
  private final Set<SourcePattern> announcements = new LinkedHashSet<>();
  private final Map<Configured, List<DecodedSample>> configured = new LinkedHashMap<>();
  private final List<DecodedSample> unrouted = new ArrayList<>();
  private final List<RoutePlan> plans = new ArrayList<>();
  private final List<String> whyRaw = new ArrayList<>();
  private final Set<String> tableNames = new HashSet<>();

  /** A table, and the config's route into it unless the sender names it. */
  private record Configured(@Nullable Route route, TableName table, boolean isAmongConditions) {}

  SampleGrouping(List<SampledMessage> samples, Suggestion.Options options) {
    this.options = options;
    Router router = new Router(options.routes(), null);
    options.routes().forEach(route -> reserve(route.fixedTable()));
    samples.stream()
        .filter(sample -> sample.payload().length > 0)
        .forEach(sample -> sort(sample, router));
    configured.forEach(this::planConfigured);
    planUnrouted();
  }

  /** The patterns of devices' announcements, which get routes that ignore them. */
  Set<SourcePattern> announcements() {
    return announcements;
  }

  List<RoutePlan> plans() {
    return plans;
  }

  /** For each new raw route whose samples resemble a format, why they could not be read. */
  List<String> whyRaw() {
    return whyRaw;
  }

  /** How many samples got no route, because the limit on patterns was reached. */
  int leftOut() {
    return unrouted.size();
  }

  private void sort(SampledMessage sample, Router router) {
    TableName named = sample.named() ? sample.table() : null;
    RouteTarget target = router.route(sample.source(), named == null ? "" : named.name());
    if (target instanceof RouteTarget.Conditional routes) {
      // Every route gets the sample, so that one whose records are rare, as alarms are, has a
      // table.
      DecodedSample decoded = DecodedSample.of(sample, options.limits());
      for (RouteTarget.Branch branch : routes.branches()) {
        if (branch.target() instanceof RouteTarget.Table table) {
          add(new Configured(branch.route(), table.table(), true), decoded);
        }
      }
    } else if (target instanceof RouteTarget.Table table) {
      Route route = named == null ? router.routeOf(sample.source()).orElse(null) : null;
      if (route == null && named == null) {
        route = new Route(new SourcePattern(sample.source()), table.table(), JsonFormat.JSON);
      }
      add(new Configured(route, table.table(), false), DecodedSample.of(sample, options.limits()));
    } else if (target instanceof RouteTarget.None) {
      SourcePatterns.ANNOUNCEMENTS.stream()
          .filter(pattern -> pattern.matches(sample.source()))
          .findFirst()
          .ifPresentOrElse(
              announcements::add, () -> unrouted.add(DecodedSample.of(sample, options.limits())));
    }
  }

  private void add(Configured key, DecodedSample sample) {
    reserve(key.table());
    configured.computeIfAbsent(key, unused -> new ArrayList<>()).add(sample);
  }

  private void reserve(@Nullable TableName table) {
    if (table != null) {
      tableNames.add(table.parts().get(2).toLowerCase(Locale.ROOT));
    }
  }

  private void planConfigured(Configured key, List<DecodedSample> samples) {
    Route route = key.route();
    if (route != null && key.isAmongConditions()) {
      plans.add(RoutePlan.keepAmong(route, key.table(), samples, options));
      return;
    }
    if (route != null && isBare(route) && !options.keepsRoutes()) {
      propose(route.match(), key.table(), samples);
    } else {
      plans.add(RoutePlan.keep(route, key.table(), samples, options.limits()));
    }
  }

  private void propose(SourcePattern match, TableName table, List<DecodedSample> samples) {
    RoutePlan plan = RoutePlan.propose(match, table, samples, options);
    plans.add(plan);
    if (plan.format().isRaw()) {
      samples.stream()
          .map(sample -> sample.whyRaw(options.limits()))
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(why -> whyRaw.add(table + ": the samples are kept raw, since " + why));
    }
  }

  /** Whether a route has only a match and a table. Any other route is kept as it is. */
  private static boolean isBare(Route route) {
    TableName table = route.fixedTable();
    return table != null && route.equals(new Route(route.match(), table, JsonFormat.JSON));
  }

  private void planUnrouted() {
    for (SourcePattern pattern : SourcePatterns.of(unrouted)) {
      Predicate<DecodedSample> matches = decoded -> pattern.matches(decoded.sample().source());
      List<DecodedSample> taken = unrouted.stream().filter(matches).toList();
      if (unrouted.removeIf(matches)) {
        String wanted = String.join("_", SourcePatterns.literals(pattern));
        String name = options.schema() + "." + LegalNames.claim(wanted, "messages", tableNames);
        propose(pattern, new TableName(name), taken);
      }
    }
  }
}
