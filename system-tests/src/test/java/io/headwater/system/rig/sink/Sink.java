package io.headwater.system.rig.sink;

import io.headwater.core.schema.OtlpTable;
import io.headwater.system.rig.GatewayProcess;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A destination's far end. Its tables take {@code {"body": TEXT}} and OTLP's logs. It hands each
 * stored row, as JSON with its {@code hw_id}, to a callback on any thread.
 */
public interface Sink extends AutoCloseable {
  /**
   * A way to fail while records flow, which lasts until {@link #heal}.
   *
   * @param problem what the gateway's status calls it
   */
  record Fault(String name, String problem, Runnable begin) {}

  /** The config's {@code destinations}, with more keys for each. */
  static String settings(List<Sink> sinks, Function<Sink, List<String>> moreKeys) {
    StringBuilder settings = new StringBuilder("destinations:\n");
    for (Sink sink : sinks) {
      settings.append(
          "  %s:\n    type: %s\n    system_columns: [hw_id]\n".formatted(sink.name(), sink.type()));
      Stream.concat(sink.keys().stream(), moreKeys.apply(sink).stream())
          .forEach(key -> settings.append("    ").append(key).append('\n'));
    }
    return settings.toString();
  }

  /** The tables' columns, in Databricks' types. */
  static String columns() {
    return OtlpTable.LOGS.schema().ddl() + ", hw_id STRING";
  }

  String name();

  default String type() {
    return name();
  }

  /** The keys that lead a gateway here. */
  List<String> keys();

  default Map<String, String> environment() {
    return Map.of();
  }

  /** A record that this destination cannot hold. */
  String unfitRecord();

  /** Lets the table take one more field of text. */
  void addColumn(String table, String column);

  /** Takes nothing until {@link #heal}. Call it before the gateway's first record. */
  void beginOutage(GatewayProcess gateway);

  List<Fault> faults();

  /** Where it can: takes rows, but neither stores nor confirms them until {@link #heal}. */
  default void holdAcks() {}

  /** Where it can choose: whether rows that have no ack when their stream ends are stored. */
  default void storeUnacknowledged(boolean store) {}

  void heal();

  /** When this returns, the callback has had every row that the gateway counts as delivered. */
  default void collect(GatewayProcess gateway) {}

  @Override
  void close();
}
