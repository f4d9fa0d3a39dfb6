package io.headwater.app.metrics;

import io.headwater.core.queue.DiscardReason;
import io.headwater.core.status.ConnectorStatus;
import io.headwater.core.status.DestinationStatus;
import io.headwater.core.status.DestinationStatus.MonthlyBudget;
import io.headwater.core.status.GatewayStatus;
import io.headwater.core.status.Health;
import io.headwater.core.status.OmissionTotals;
import io.headwater.core.status.RouteOmissions;
import io.headwater.core.status.TableStatus;
import io.headwater.core.watch.Omission;
import io.headwater.core.watch.OmissionCounts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where in the status a metric's series are, and the names of their labels. */
record MetricSource(List<String> labels, Function<GatewayStatus, Stream<Series>> read) {
  static final String TABLE = "table";

  private static final Pattern WRITE_BYTES = Pattern.compile("(?m)^write_bytes: (\\d+)$");

  /** One value, with the values of its labels. Series with equal labels add up. */
  record Series(double value, String... labels) {}

  static int flag(boolean isSet) {
    return isSet ? 1 : 0;
  }

  static MetricSource gateway(ToDoubleFunction<GatewayStatus> value) {
    return new MetricSource(List.of(), now -> Stream.of(new Series(value.applyAsDouble(now))));
  }

  static MetricSource destination(ToDoubleFunction<DestinationStatus> value) {
    return new MetricSource(
        List.of("destination"),
        now ->
            now.destinations().stream()
                .map(one -> new Series(value.applyAsDouble(one), one.name())));
  }

  static MetricSource budget(ToDoubleFunction<MonthlyBudget> value) {
    return destination(one -> one.budget() == null ? 0 : value.applyAsDouble(one.budget()));
  }

  /** A null value counts as 0. */
  static MetricSource table(Function<TableStatus, @Nullable Number> value) {
    Function<TableStatus, Series> series =
        one ->
            new Series(
                Objects.requireNonNullElse(value.apply(one), 0).doubleValue(),
                one.destination(),
                one.table());
    return new MetricSource(
        List.of("destination", TABLE), now -> now.tables().stream().map(series));
  }

  static MetricSource bridge(ToDoubleFunction<ConnectorStatus> value) {
    return new MetricSource(
        List.of("bridge"),
        now -> now.bridges().stream().map(one -> new Series(value.applyAsDouble(one), one.name())));
  }

  static MetricSource unstored() {
    return new MetricSource(
        List.of("outcome"),
        now ->
            Stream.of(
                new Series((double) now.refused(), "refused"),
                new Series((double) now.refusedUnnoticed(), "refused_unnoticed"),
                new Series((double) now.omissions().ignored(), "ignored"),
                new Series((double) now.omissions().filtered(), "filtered"),
                new Series((double) now.omissions().empty(), "empty"),
                new Series((double) now.omissions().duplicate(), "duplicate")));
  }

  /** Every reason has a series from the start, under the name for no route. */
  static MetricSource omissions() {
    RouteOmissions none = new RouteOmissions(OmissionCounts.NO_ROUTE, OmissionTotals.of(kind -> 0));
    return forEach(
        List.of("route", "reason"),
        Omission.values(),
        (now, kind) ->
            Stream.concat(Stream.of(none), now.routes().stream())
                .map(
                    one ->
                        new Series(
                            (double) one.omissions().count(kind), one.route(), kind.label())));
  }

  static MetricSource healths() {
    return forEach(
        List.of("destination", "health"),
        Health.values(),
        (now, health) ->
            now.destinations().stream()
                .map(
                    one ->
                        new Series(
                            flag(one.delivery().health() == health), one.name(), health.label())));
  }

  /** Every reason has its series from the start, or an alert would miss the first loss. */
  static MetricSource discards() {
    return forEach(
        List.of("destination", "reason"), DiscardReason.values(), MetricSource::discards);
  }

  private static Stream<Series> discards(GatewayStatus now, DiscardReason reason) {
    String label = reason.name().toLowerCase(Locale.ROOT);
    return Stream.concat(
        now.destinations().stream().map(one -> new Series(0, one.name(), label)),
        now.tables().stream()
            .map(
                one ->
                    new Series(
                        one.discardedByReason().getOrDefault(label, 0L).doubleValue(),
                        one.destination(),
                        label)));
  }

  /** Has no series on a kernel that does not count them. Blocks. */
  static MetricSource diskWrites() {
    return new MetricSource(
        List.of(),
        now -> {
          try {
            return WRITE_BYTES
                .matcher(Files.readString(Path.of("/proc/self/io")))
                .results()
                .map(found -> new Series(Double.parseDouble(found.group(1))));
          } catch (IOException notCounted) {
            return Stream.empty();
          }
        });
  }

  private static <T> MetricSource forEach(
      List<String> labels, T[] kinds, BiFunction<GatewayStatus, T, Stream<Series>> read) {
    return new MetricSource(labels, now -> Stream.of(kinds).flatMap(kind -> read.apply(now, kind)));
  }
}
