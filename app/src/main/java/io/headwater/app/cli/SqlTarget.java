package io.headwater.app.cli;

import io.headwater.app.config.Config;
import io.headwater.app.config.DestinationConfig;
import io.headwater.app.ddl.Dialect;
import io.headwater.app.ddl.TableSql;
import io.headwater.core.route.Route;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say whose SQL a command prints. */
final class SqlTarget {
  @Option(
      names = "--destination",
      paramLabel = "NAME",
      description = "The destination to write SQL for. Default: the first that is not local.")
  @Nullable String destination;

  @Option(
      names = "--for",
      paramLabel = "TYPE",
      description = "Writes SQL for this type of destination instead: ${COMPLETION-CANDIDATES}.")
  @Nullable Dialect dialect;

  boolean isGiven() {
    return destination != null || dialect != null;
  }

  TableSql choose(Config config, Invocation invocation) {
    List<DestinationConfig> targets = Destinations.named(destination, config, invocation);
    return targets.stream()
        .filter(target -> dialect == null || Dialect.of(target) == dialect)
        .min(Comparator.comparing(DestinationConfig.Local.class::isInstance))
        .map(TableSql::of)
        .orElseGet(() -> TableSql.of(Objects.requireNonNull(dialect)));
  }

  /** The {@code catalog.schema} for a table that the config does not name: beside those it does. */
  static String usualSchema(Config config, Dialect dialect) {
    return Stream.concat(
            config.routes().stream().map(Route::fixedTable), Stream.of(config.unroutedTable()))
        .filter(Objects::nonNull)
        .map(name -> String.join(".", name.parts().subList(0, 2)))
        .filter(name -> !name.startsWith("local."))
        .findFirst()
        .orElse(dialect == Dialect.BIGQUERY ? "my-project.iot" : "main.iot");
  }
}
