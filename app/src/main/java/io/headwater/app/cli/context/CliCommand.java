package io.headwater.app.cli.context;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.config.FleetConfig;
import io.headwater.app.config.GatewayLocation;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.text.Text;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** A command of the CLI, with its terminal, its config, and the gateway that the config names. */
public abstract class CliCommand {
  @Spec protected CommandSpec spec;

  public final PrintWriter out() {
    return spec.commandLine().getOut();
  }

  public final PrintWriter err() {
    return spec.commandLine().getErr();
  }

  /** The file that {@code --config} or the environment names, or null for the built-in settings. */
  public final @Nullable Path configFile() {
    Path option = spec.root().findOption("--config").getValue();
    String variable = System.getenv().getOrDefault("HEADWATER_CONFIG", "");
    return option != null || variable.isEmpty() ? option : Path.of(variable);
  }

  /** The config, with a warning if it lacks the stored fleet file. */
  public final Config config() throws ConfigException {
    Config config = configWithoutWarning();
    FleetConfig fleet = config.fleet();
    if (fleet != null && fleet.fault() != null) {
      err().println("headwater: " + fleet.fault());
    }
    return config;
  }

  /** For a command that prints a {@link ConfigSummary}, which has the warning. */
  public final Config configWithoutWarning() throws ConfigException {
    Path file = configFile();
    return file == null ? ConfigLoader.builtIn() : ConfigLoader.load(file, System.getenv());
  }

  public final GatewayLocation location() throws ConfigException {
    Path file = configFile();
    return file == null ? config().location() : ConfigLoader.location(file, System.getenv());
  }

  public final AdminClient admin() throws ConfigException {
    return new AdminClient(location());
  }

  /** The destination that {@code --destination} names, or all if the option is not given. */
  public final List<DestinationConfig> chooseDestinations(Config config, @Nullable String name) {
    List<String> names = config.destinationNames();
    if (name != null && !names.contains(name)) {
      throw usageError("no destination is named " + Text.quote(name) + "; there are " + names);
    }
    return config.destinations().stream()
        .filter(one -> name == null || one.name().equals(name))
        .toList();
  }

  /** An error that is printed with the help of the subcommand that was typed. */
  public final ParameterException usageError(@Nullable String message) {
    List<CommandLine> typed = spec.root().commandLine().getParseResult().asCommandLineList();
    return new ParameterException(typed.get(typed.size() - 1), message);
  }
}
