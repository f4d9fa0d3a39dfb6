package io.headwater.grpc.otlp;

import io.headwater.core.model.TableName;
import org.jspecify.annotations.Nullable;

/** The table of each signal, for a request that names none. */
public record OtlpTables(
    @Nullable TableName traces, @Nullable TableName logs, @Nullable TableName metrics) {
  @Nullable TableName of(Signal signal) {
    return switch (signal) {
      case TRACES -> traces;
      case LOGS -> logs;
      case METRICS -> metrics;
    };
  }
}
