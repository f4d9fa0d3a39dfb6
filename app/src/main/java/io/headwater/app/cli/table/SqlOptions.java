package io.headwater.app.cli.table;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.DestinationTypeNames;
import io.headwater.app.config.Config;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.destination.type.DestinationType;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose the destination for which a command prints SQL. */
final class SqlOptions {
  @Option(
      names = "--destination",
      paramLabel = "NAME",
      description = "The destination to write SQL for. Default: the first that is not local.")
  @Nullable String destination;

  @Option(
      names = "--for",
      paramLabel = "TYPE",
      description = "Writes SQL for this type of destination instead: ${COMPLETION-CANDIDATES}.",
      completionCandidates = DestinationTypeNames.class,
      converter = DestinationTypeNames.class)
  @Nullable DestinationType type;

  /** A type of destination, the writer of its SQL, and its name if the config has it. */
  record Target(DestinationType type, TableSql sql, @Nullable String name) {}

  boolean isGiven() {
    return destination != null || type != null;
  }

  Target choose(Config config, CliCommand cli) {
    List<DestinationConfig> targets = cli.chooseDestinations(config, destination);
    return targets.stream()
        .filter(target -> type == null || target.type().equals(type))
        .min(Comparator.comparing(target -> target.type().isLocal()))
        .map(target -> new Target(target.type(), target.tableSql(), target.name()))
        .orElseGet(() -> new Target(Objects.requireNonNull(type), type.exampleSql(), null));
  }
}
