package io.headwater.app.cli.table;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.Destinations;
import io.headwater.app.config.Adapters;
import io.headwater.app.config.Config;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.ddl.SqlDialect;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.destination.type.DestinationType;
import io.headwater.core.route.Route;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options that say whose SQL a command prints. */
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
      completionCandidates = TypeNames.class,
      converter = TypeNames.class)
  @Nullable DestinationType type;

  boolean isGiven() {
    return destination != null || type != null;
  }

  TableSql choose(Config config, CliCommand invocation) {
    List<DestinationConfig> targets = Destinations.named(destination, config, invocation);
    return targets.stream()
        .filter(target -> type == null || target.type().equals(type))
        .min(Comparator.comparing(target -> target.type().isLocal()))
        .map(DestinationConfig::tableSql)
        .orElseGet(() -> Objects.requireNonNull(type).exampleSql());
  }

  /** The {@code catalog.schema} for a table that the config does not name: beside those it does. */
  static String usualSchema(Config config, SqlDialect dialect) {
    return Stream.concat(
            config.routes().stream().map(Route::fixedTable), Stream.of(config.unroutedTable()))
        .filter(Objects::nonNull)
        .map(name -> String.join(".", name.parts().subList(0, 2)))
        .filter(name -> !name.startsWith("local."))
        .findFirst()
        .orElse(dialect.exampleSchema());
  }

  /** Lists and reads the values of {@code --for}. */
  static final class TypeNames implements Iterable<String>, ITypeConverter<DestinationType> {
    @Override
    public Iterator<String> iterator() {
      return Adapters.DESTINATIONS.stream().map(DestinationType::name).iterator();
    }

    @Override
    public DestinationType convert(String name) {
      try {
        return ValueParsers.oneOf(Adapters.DESTINATIONS, DestinationType::name).apply(name);
      } catch (IllegalArgumentException unknown) {
        throw new TypeConversionException(unknown.getMessage());
      }
    }
  }
}
