package io.headwater.app.cli.table;

import io.headwater.app.cli.table.TableCommand.Kind;
import io.headwater.app.config.Config;
import io.headwater.app.run.HealthTable;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.ddl.NewTable;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.OtlpTable;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The tables whose columns the gateway decides. */
final class OwnTable {
  private OwnTable() {}

  /** Those that the config names. */
  static List<NewTable> configured(Config config) {
    List<NewTable> tables = new ArrayList<>();
    for (Kind kind : Kind.values()) {
      TableName name = nameOf(kind, config);
      if (name != null) {
        tables.add(layout(kind, name));
      }
    }
    return tables;
  }

  /** The table of a kind, under its usual name in {@code schema} if the config has none. */
  static NewTable of(Kind kind, Config config, String schema) {
    TableName name = nameOf(kind, config);
    String usual = kind == Kind.HEALTH ? "gateway_health" : kind.toString().replace('-', '_');
    return layout(kind, name != null ? name : new TableName(schema + "." + usual));
  }

  private static @Nullable TableName nameOf(Kind kind, Config config) {
    return switch (kind) {
      case HEALTH -> config.healthTable();
      case DEAD_LETTERS -> config.deadLetterTable();
      // The built-in config names DuckDB's tables, so its names are not suggested for a cloud.
      default -> config.file() == null ? null : config.sourceTables().get(kind.toString());
    };
  }

  private static NewTable layout(Kind kind, TableName name) {
    return switch (kind) {
      case HEALTH -> NewTable.report(name, HealthTable.COLUMNS);
      case DEAD_LETTERS -> NewTable.report(name, DeadLetterTable.COLUMNS);
      case OTEL_SPANS -> NewTable.otlp(name, OtlpTable.SPANS);
      case OTEL_LOGS -> NewTable.otlp(name, OtlpTable.LOGS);
      case OTEL_METRICS -> NewTable.otlp(name, OtlpTable.METRICS);
      case DERIVED -> throw new IllegalArgumentException("there may be any number of these");
    };
  }
}
