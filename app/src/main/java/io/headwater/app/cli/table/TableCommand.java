package io.headwater.app.cli.table;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.DestinationTypeNames;
import io.headwater.app.config.Adapters;
import io.headwater.app.config.Config;
import io.headwater.core.config.ConfigException;
import io.headwater.core.ddl.TableSql;
import io.headwater.core.destination.type.DestinationConfig;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "table",
    description = "Suggests and makes the tables that the routes need.",
    subcommands = {SuggestCommand.class, ApplyCommand.class})
public final class TableCommand extends CliCommand {
  enum Kind {
    DEAD_LETTERS,
    HEALTH,
    OTEL_SPANS,
    OTEL_LOGS,
    OTEL_METRICS,
    DERIVED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  @Command(
      name = "ddl",
      description =
          "Prints CREATE TABLE and the grants for the tables whose columns Headwater decides.")
  void ddl(
      @Parameters(
              paramLabel = "KIND",
              arity = "0..*",
              description = "${COMPLETION-CANDIDATES}. Default: all.")
          @Nullable List<Kind> kinds,
      @Option(
              names = "--numbers",
              paramLabel = "NAME",
              split = ",",
              description = "For derived tables: the columns of their sources that hold numbers.")
          @Nullable List<String> numbers,
      @Mixin SqlOptions options)
      throws ConfigException {
    Config config = config();
    TableSql sql = options.choose(config, this).sql();
    if (!options.isGiven()) {
      // The local destination needs no SQL, so whoever asks is preparing for a cloud.
      if (sql.dialect().growsTables()) {
        sql = new DestinationTypeNames().convert(Adapters.DEFAULT_DESTINATION).exampleSql();
      }
      mentionOtherClouds(config);
    }
    String schema = config.usualSchema(sql.dialect());
    for (Kind kind : kinds == null ? List.of(Kind.values()) : kinds) {
      out()
          .print(
              kind == Kind.DERIVED
                  ? new DerivedTableSql(config, sql, numbers == null ? List.of() : numbers)
                      .createAll()
                  : sql.create(OwnTable.of(kind, config, schema)));
    }
  }

  private void mentionOtherClouds(Config config) {
    List<String> clouds =
        config.destinations().stream()
            .filter(destination -> !destination.type().isLocal())
            .map(DestinationConfig::name)
            .toList();
    if (clouds.size() > 1) {
      String others = String.join(" or ", clouds.subList(1, clouds.size()));
      err().print("This is the SQL for " + clouds.get(0) + ". ");
      err().println("Give --destination for that of " + others + ".");
    }
  }
}
