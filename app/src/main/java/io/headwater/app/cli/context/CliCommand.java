package io.headwater.app.cli.context;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.config.GatewayLocation;
import io.headwater.core.config.ConfigException;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has: its output, and the config that it was pointed at. */
@Command
public final class CliCommand {
  @Spec(Spec.Target.MIXEE)
  public CommandSpec command;

  public PrintWriter out() {
    return command.commandLine().getOut();
  }

  public PrintWriter err() {
    return command.commandLine().getErr();
  }

  /** Null means the built-in settings. */
  public @Nullable Path configFile() {
    Path option = command.root().findOption("--config").getValue();
    String variable = System.getenv().getOrDefault("HEADWATER_CONFIG", "");
    return option != null || variable.isEmpty() ? option : Path.of(variable);
  }

  public Config config() throws ConfigException {
    Path file = configFile();
    return file == null ? ConfigLoader.builtIn() : ConfigLoader.load(file, System.getenv());
  }

  public GatewayLocation location() throws ConfigException {
    Path file = configFile();
    return file == null
        ? ConfigLoader.builtIn().location()
        : ConfigLoader.location(file, System.getenv());
  }
}
