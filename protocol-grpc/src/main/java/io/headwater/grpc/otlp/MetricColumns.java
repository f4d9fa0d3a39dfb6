package io.headwater.grpc.otlp;

import com.fasterxml.jackson.core.JsonGenerator;
import com.google.protobuf.WireFormat;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import io.opentelemetry.proto.metrics.v1.AggregationTemporality;
import java.io.IOException;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The columns of one metric, which is read once for the rows of all its data points. */
final class MetricColumns {
  static final int POINT_TIME = 3;

  /** The fields of a metric beside its data: the name, description, unit and metadata. */
  static final Set<Integer> DESCRIBING_FIELDS = Set.of(1, 2, 3, 12);

  /** The fields of a metric's data: the points, the temporality and whether it is monotonic. */
  static final Set<Integer> DATA_FIELDS = Set.of(1, 2, 3);

  /** The fields of a number's point, but for its value. Early versions had labels in field 1. */
  private static final Set<Integer> POINT_FIELDS = Set.of(1, 2, 3, 5, 7, 8);

  private enum Kind {
    GAUGE(5),
    SUM(7),
    HISTOGRAM(9),
    EXPONENTIAL_HISTOGRAM(10),
    SUMMARY(11);

    final int field;
    final String column = name().toLowerCase(Locale.ROOT);

    Kind(int field) {
      this.field = field;
    }
  }

  private final Kind kind;
  private final ProtoView data;
  private final ProtoView name;
  private final ProtoView description;
  private final ProtoView unit;
  private final String temporality;
  private final boolean monotonic;

  private MetricColumns(Kind kind, ProtoView metric) throws Malformed {
    this.kind = kind;
    this.data = metric.message(kind.field);
    this.name = metric.value(1);
    this.description = metric.value(2);
    this.unit = metric.value(3);
    this.temporality = ColumnWriter.nameOf(data.varint(2), AggregationTemporality::forNumber);
    this.monotonic = data.varint(3) != 0;
  }

  /** Reads a metric, or returns null if it has no data of a known kind. */
  static @Nullable MetricColumns read(ProtoView metric) throws Malformed {
    for (Kind kind : Kind.values()) {
      if (metric.has(kind.field)) {
        return new MetricColumns(kind, metric);
      }
    }
    return null;
  }

  static void metadata(ColumnWriter metric) throws IOException {
    metric.attributes("metadata", 12);
  }

  /** The Gauge, Sum or other such message, whose field 1 holds the data points. */
  ProtoView data() {
    return data;
  }

  void point(ColumnWriter point) throws IOException {
    JsonGenerator json = point.json();
    point.bigint("start_time_unix_nano", 2);
    point.bigint("time_unix_nano", POINT_TIME);
    json.writeStringField("name", point.values().text(name));
    json.writeStringField("description", point.values().text(description));
    json.writeStringField("unit", point.values().text(unit));
    json.writeStringField("metric_type", kind.column);
    for (Kind each : Kind.values()) {
      if (each == kind) {
        point.struct(kind.column, point.message(), members());
      } else {
        json.writeNullField(each.column);
      }
    }
  }

  private ColumnWriter.Members members() {
    return switch (kind) {
      case GAUGE -> MetricColumns::gauge;
      case SUM -> this::sum;
      case HISTOGRAM -> this::histogram;
      case EXPONENTIAL_HISTOGRAM -> this::exponentialHistogram;
      case SUMMARY -> MetricColumns::summary;
    };
  }

  private static void gauge(ColumnWriter point) throws IOException {
    if (!point.message().has(4) && !point.message().has(6)) {
      UnknownFields.requireNone("a value", point.message(), POINT_FIELDS);
    }
    point.value(4, 6);
    point.structs("exemplars", 5, MetricColumns::exemplar);
    point.attributes("attributes", 7);
    point.varintFlags(8);
  }

  private void sum(ColumnWriter point) throws IOException {
    gauge(point);
    temporality(point);
    point.json().writeBooleanField("is_monotonic", monotonic);
  }

  private void histogram(ColumnWriter point) throws IOException {
    point.bigint("count", 4);
    point.optionalDouble("sum", 5);
    point.bucketCounts(6, WireFormat.WIRETYPE_FIXED64);
    point.doubles("explicit_bounds", 7);
    point.structs("exemplars", 8, MetricColumns::exemplar);
    point.attributes("attributes", 9);
    point.varintFlags(10);
    point.optionalDouble("min", 11);
    point.optionalDouble("max", 12);
    temporality(point);
  }

  private void exponentialHistogram(ColumnWriter point) throws IOException {
    point.attributes("attributes", 1);
    point.bigint("count", 4);
    point.optionalDouble("sum", 5);
    point.sint32("scale", 6);
    point.bigint("zero_count", 7);
    point.struct("positive_bucket", point.message().message(8), MetricColumns::buckets);
    point.struct("negative_bucket", point.message().message(9), MetricColumns::buckets);
    point.varintFlags(10);
    point.structs("exemplars", 11, MetricColumns::exemplar);
    point.optionalDouble("min", 12);
    point.optionalDouble("max", 13);
    point.doubleValue("zero_threshold", 14);
    temporality(point);
  }

  private static void summary(ColumnWriter point) throws IOException {
    point.bigint("count", 4);
    point.doubleValue("sum", 5);
    point.structs("quantile_values", 6, MetricColumns::quantile);
    point.attributes("attributes", 7);
    point.varintFlags(8);
  }

  private void temporality(ColumnWriter point) throws IOException {
    point.json().writeStringField("aggregation_temporality", temporality);
  }

  private static void quantile(ColumnWriter quantile) throws IOException {
    quantile.doubleValue("quantile", 1);
    quantile.doubleValue("value", 2);
  }

  private static void buckets(ColumnWriter buckets) throws IOException {
    buckets.sint32("offset", 1);
    buckets.bucketCounts(2, WireFormat.WIRETYPE_VARINT);
  }

  private static void exemplar(ColumnWriter exemplar) throws IOException {
    exemplar.bigint("time_unix_nano", 2);
    exemplar.value(3, 6);
    exemplar.spanId("span_id", 4);
    exemplar.traceId(5);
    exemplar.attributes("filtered_attributes", 7);
  }
}
