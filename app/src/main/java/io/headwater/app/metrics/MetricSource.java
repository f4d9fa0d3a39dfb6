package io.headwater.app.metrics;

import io.headwater.app.json.Json;
import io.headwater.core.queue.DiscardReason;
import io.headwater.core.status.BridgeStatus;
import io.headwater.core.status.DestinationStatus;
import io.headwater.core.status.DestinationStatus.BudgetStatus;
import io.headwater.core.status.GatewayStatus;
import io.headwater.core.status.Health;
import io.headwater.core.status.Problem;
import io.headwater.core.status.ProblemKind;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.status.TableStatus;
import io.headwater.core.watch.Omission;
import io.headwater.core.watch.OmissionCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where in the status a metric's series are, and the names of their labels. */
record MetricSource(List<String> labels, BiConsumer<GatewayStatus, Series> read) {
  static final String TABLE = "table";
  private static final Pattern WRITE_BYTES = Pattern.compile("(?m)^write_bytes: (\\d+)$");

  /** Takes each value, with the values of its labels. Values with equal labels add up. */
  interface Series {
    void add(Number value, String... labels);
  }

  static MetricSource labelled(BiConsumer<GatewayStatus, Series> read, String... labels) {
    return new MetricSource(List.of(labels), read);
  }

  static int flag(boolean isSet) {
    return isSet ? 1 : 0;
  }

  static MetricSource gateway(Function<GatewayStatus, Number> value) {
    return new MetricSource(List.of(), (now, series) -> series.add(value.apply(now)));
  }

  static MetricSource destination(Function<DestinationStatus, Number> value) {
    return new MetricSource(
        List.of("destination"),
        (now, series) ->
            now.destinations().forEach(one -> series.add(value.apply(one), one.name())));
  }

  static MetricSource budget(ToLongFunction<BudgetStatus> value) {
    return destination(one -> one.budget() == null ? 0 : value.applyAsLong(one.budget()));
  }

  static MetricSource derived(ToLongFunction<DestinationStatus.Derived> value) {
    return new MetricSource(
        List.of("destination"),
        (now, series) -> {
          for (DestinationStatus one : now.destinations()) {
            if (one.derived() != null) {
              series.add(value.applyAsLong(one.derived()), one.name());
            }
          }
        });
  }

  /** A metric with a series for each destination and table. A null value counts as 0. */
  static MetricSource table(Function<TableStatus, @Nullable Number> value) {
    return new MetricSource(
        List.of("destination", TABLE),
        (now, series) -> {
          for (TableStatus one : now.tables()) {
            Number count = Objects.requireNonNullElse(value.apply(one), 0);
            series.add(count, one.destination(), one.table());
          }
        });
  }

  static MetricSource bridge(Function<BridgeStatus, Number> value) {
    return new MetricSource(
        List.of("bridge"),
        (now, series) -> now.bridges().forEach(one -> series.add(value.apply(one), one.name())));
  }

  static MetricSource plantSource(Function<SourceStatus, Number> value) {
    return new MetricSource(
        List.of("source"),
        (now, series) -> now.sources().forEach(one -> series.add(value.apply(one), one.name())));
  }

  static void unstored(GatewayStatus now, Series series) {
    series.add(now.refused(), "refused");
    series.add(now.refusedUnnoticed(), "refused_unnoticed");
    series.add(now.omissions().ignored(), "ignored");
    series.add(now.omissions().filtered(), "filtered");
    series.add(now.omissions().empty(), "empty");
    series.add(now.omissions().duplicate(), "duplicate");
  }

  /** Every reason has a series from the start, under the name for no route. */
  static void omissions(GatewayStatus now, Series series) {
    for (Omission kind : Omission.values()) {
      series.add(0, OmissionCounts.NO_ROUTE, kind.label());
      now.routes()
          .forEach(one -> series.add(one.omissions().count(kind), one.route(), kind.label()));
    }
  }

  /** Every kind has its series from the start, so that a graph shows when a problem ends. */
  static void problems(GatewayStatus now, Series series) {
    for (ProblemKind kind : ProblemKind.values()) {
      for (Problem.Severity severity : Problem.Severity.values()) {
        series.add(0, kind.label(), severity.label());
      }
    }
    now.problems().forEach(one -> series.add(1, one.kind().label(), one.severity().label()));
  }

  static void forecast(GatewayStatus now, Series series) {
    Optional.ofNullable(now.queue().forecast().secondsLeft()).ifPresent(series::add);
  }

  static void healths(GatewayStatus now, Series series) {
    for (Health health : Health.values()) {
      for (DestinationStatus one : now.destinations()) {
        series.add(flag(one.delivery().health() == health), one.name(), health.label());
      }
    }
  }

  /** Every reason has its series from the start, or an alert would miss the first loss. */
  static void discards(GatewayStatus now, Series series) {
    for (DiscardReason reason : DiscardReason.values()) {
      String label = Json.label(reason);
      now.destinations().forEach(one -> series.add(0, one.name(), label));
      for (TableStatus one : now.tables()) {
        series.add(one.discardedByReason().getOrDefault(label, 0L), one.destination(), label);
      }
    }
  }

  /** Reads the kernel's count of the bytes that this process wrote. Blocks. */
  static void diskWrites(Series series) {
    try {
      Matcher found = WRITE_BYTES.matcher(Files.readString(Path.of("/proc/self/io")));
      if (found.find()) {
        series.add(Double.parseDouble(found.group(1)));
      }
    } catch (IOException notCounted) {
      // A kernel that does not count them gives no series.
    }
  }
}
