package io.headwater.grpc.otlp;

import io.headwater.core.model.TableName;
import org.jspecify.annotations.Nullable;

/** The table of each signal, for a request that names none. */
public record OtlpTables(
    @Nullable TableName traces, @Nullable TableName logs, @Nullable TableName metrics) {
  public static final OtlpTables NONE = new OtlpTables(null, null, null);

  /** Those of a gateway with no config file. */
  public static final OtlpTables LOCAL =
      new OtlpTables(
          new TableName("local.default.otel_spans"),
          new TableName("local.default.otel_logs"),
          new TableName("local.default.otel_metrics"));

  public @Nullable TableName of(Signal signal) {
    return switch (signal) {
      case TRACES -> traces;
      case LOGS -> logs;
      case METRICS -> metrics;
    };
  }
}
