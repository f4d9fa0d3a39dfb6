package io.headwater.app.cli;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigException;
import io.headwater.app.config.HealthConfig;
import io.headwater.app.run.HealthTable;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.model.TableName;
import io.headwater.otlp.OtlpDdl;
import io.headwater.otlp.Signal;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "table",
    description = "Prints the SQL that makes a table.",
    subcommands = SuggestCommand.class)
final class TableCommand {
  enum Kind {
    DEAD_LETTERS,
    HEALTH,
    OTEL_SPANS,
    OTEL_LOGS,
    OTEL_METRICS;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  @Mixin Invocation invocation;

  @Command(
      name = "ddl",
      description = "Prints CREATE TABLE for the tables whose columns Headwater decides.")
  void ddl(
      @Parameters(
              paramLabel = "KIND",
              arity = "0..*",
              description = "${COMPLETION-CANDIDATES}. Default: all.")
          @Nullable List<Kind> kinds)
      throws ConfigException {
    Config config = invocation.config();
    HealthConfig health = config.health();
    for (Kind kind : kinds == null ? List.of(Kind.values()) : kinds) {
      invocation
          .out()
          .println(
              switch (kind) {
                case HEALTH ->
                    createTable(
                        health == null ? null : health.table(),
                        "gateway_health",
                        HealthTable.COLUMNS);
                case DEAD_LETTERS ->
                    createTable(config.deadLetterTable(), "dead_letters", DeadLetterTable.COLUMNS);
                case OTEL_SPANS -> otel(config, Signal.TRACES, "otel_spans");
                case OTEL_LOGS -> otel(config, Signal.LOGS, "otel_logs");
                case OTEL_METRICS -> otel(config, Signal.METRICS, "otel_metrics");
              });
    }
  }

  private static String createTable(@Nullable TableName table, String name, String columns) {
    return "CREATE TABLE "
        + Objects.toString(table, "main.iot." + name)
        + " (\n  "
        + columns.replace(", ", ",\n  ")
        + "\n);";
  }

  /** The built-in tables are DuckDB's, so they are no names to suggest for Databricks. */
  private static String otel(Config config, Signal signal, String name) {
    TableName table = config.file() == null ? null : config.otlp().of(signal);
    return OtlpDdl.createTable(signal, Objects.toString(table, "main.iot." + name));
  }
}
