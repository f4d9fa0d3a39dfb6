package io.headwater.core.watch;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Counts of omissions, by route. Not thread-safe. */
@SuppressWarnings("EnumOrdinal") // An array is small enough to keep for every device.
public final class OmissionCounts {
  /** In place of a route's {@code match}, for messages that no route took. */
  public static final String NO_ROUTE = "(no route)";

  /** The routes past the bound share this name. */
  public static final String OTHER_ROUTES = "(other)";

  private static final int KINDS = Omission.values().length;

  private final int maxRoutes;
  private final SortedMap<String, long[]> byRoute = new TreeMap<>();

  OmissionCounts(int maxRoutes) {
    this.maxRoutes = maxRoutes;
  }

  void add(String route, Omission kind, long count) {
    String name = route.isEmpty() ? NO_ROUTE : route;
    boolean fits = byRoute.size() < maxRoutes || byRoute.containsKey(name);
    long[] counts = byRoute.computeIfAbsent(fits ? name : OTHER_ROUTES, unused -> new long[KINDS]);
    counts[kind.ordinal()] += count;
  }

  OmissionCounts copy() {
    OmissionCounts copy = new OmissionCounts(maxRoutes);
    byRoute.forEach((route, counts) -> copy.byRoute.put(route, counts.clone()));
    return copy;
  }

  public long total(Omission kind) {
    return byRoute.values().stream().mapToLong(counts -> counts[kind.ordinal()]).sum();
  }

  /** The routes that have any count, in order. */
  public List<String> routes() {
    return List.copyOf(byRoute.keySet());
  }

  public long count(String route, Omission kind) {
    long[] counts = byRoute.get(route);
    return counts == null ? 0 : counts[kind.ordinal()];
  }
}
