package io.headwater.modbus.poll;

import io.headwater.core.clock.Backoff;
import io.headwater.modbus.link.ReadFailure;
import io.headwater.modbus.point.Area;
import io.headwater.modbus.point.Span;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Merges the spans of a source's values into reads, and remembers what the unit has refused. A read
 * covers only addresses of its own values, and each of those whole.
 */
final class ReadPlan {
  static final Duration FIRST_RETRY = Duration.ofSeconds(1);
  static final Duration LONGEST_RETRY = Duration.ofMinutes(1);

  /** After this, split reads are merged again, in case the cause has passed. */
  static final Duration SPLIT_LIFETIME = Duration.ofHours(1);

  private final List<Span> values;
  private final int maxRegisters;
  private final Map<Span, Refused> refused = new HashMap<>();

  /** The values that must begin a read, since the unit refused one that ran on into them. */
  private final Set<Span> splits = new HashSet<>();

  private long splitsExpiryNanos;

  /** Whether a value has failed or recovered, which may explain the splits or end the need. */
  private boolean areSplitsStale;

  private record Refused(ReadFailure why, long waitNanos, long retryNanos) {}

  /**
   * One request.
   *
   * @param values sorted by address
   * @param isRetry whether the unit refused each of them before
   */
  record Read(List<Span> values, boolean isRetry) {
    Span span() {
      Span first = values.get(0);
      int end = values.stream().mapToInt(Span::end).max().orElseThrow();
      return new Span(first.area(), first.address(), end - first.address());
    }
  }

  ReadPlan(Collection<Span> values, int maxRegisters) {
    this.values = values.stream().distinct().sorted(Span.BY_ADDRESS).toList();
    this.maxRegisters = maxRegisters;
  }

  /** The values that the unit has not refused, by address. */
  List<Span> goodValues() {
    return values.stream().filter(value -> !refused.containsKey(value)).toList();
  }

  /** The reads of the good values, and then the retries that are due, the longest due first. */
  List<Read> reads(long nowNanos) {
    if (nowNanos - splitsExpiryNanos >= 0) {
      splits.clear();
    }
    List<Span> due =
        values.stream()
            .filter(value -> refused.containsKey(value) && overdueNanos(value, nowNanos) >= 0)
            .toList();
    List<Read> retries = merge(due, /* isRetry= */ true);
    retries.sort(Comparator.comparingLong(read -> -overdueNanos(read.values().get(0), nowNanos)));
    List<Read> reads = merge(goodValues(), /* isRetry= */ false);
    reads.addAll(retries);
    return reads;
  }

  /** Why the unit refused a value, or null if it has not. */
  @Nullable ReadFailure refusalOf(Span value) {
    Refused last = refused.get(value);
    return last == null ? null : last.why();
  }

  /** Halves a read of several values, for this poll and later ones. */
  List<Read> split(Read read, long nowNanos) {
    List<Span> all = read.values();
    int half = all.size() / 2;
    splits.add(all.get(half));
    splitsExpiryNanos = nowNanos + SPLIT_LIFETIME.toNanos();
    return List.of(
        new Read(all.subList(0, half), read.isRetry()),
        new Read(all.subList(half, all.size()), read.isRetry()));
  }

  /** Leaves the read's values out until their retry is due. */
  void refuse(Read read, ReadFailure why, long nowNanos) {
    areSplitsStale |= !read.isRetry();
    for (Span value : read.values()) {
      Refused last = refused.get(value);
      long waitNanos =
          Backoff.doubled(
              last == null ? 0 : last.waitNanos(), FIRST_RETRY.toNanos(), LONGEST_RETRY.toNanos());
      refused.put(value, new Refused(why, waitNanos, nowNanos + waitNanos));
    }
  }

  void answered(Read read) {
    if (read.isRetry()) {
      read.values().forEach(refused::remove);
      areSplitsStale = true;
    }
  }

  /** Called after a poll that left no split read untried, so that no search starts over. */
  void mergeAgainIfChanged() {
    if (areSplitsStale) {
      splits.clear();
    }
    areSplitsStale = false;
  }

  private long overdueNanos(Span value, long nowNanos) {
    Refused last = refused.get(value);
    return last == null ? 0 : nowNanos - last.retryNanos();
  }

  private List<Read> merge(List<Span> sorted, boolean isRetry) {
    List<Read> reads = new ArrayList<>();
    for (int from = 0, to; from < sorted.size(); from = to) {
      Span first = sorted.get(from);
      int limit = first.address() + (first.area().holdsBits() ? Area.MAX_BITS : maxRegisters);
      int end = first.end();
      for (to = from + 1; to < sorted.size(); to++) {
        Span next = sorted.get(to);
        boolean adjoins = next.area() == first.area() && next.address() <= end;
        if (!adjoins || next.end() > limit || splits.contains(next)) {
          break;
        }
        end = Math.max(end, next.end());
      }
      reads.add(new Read(sorted.subList(from, to), isRetry));
    }
    return reads;
  }
}
