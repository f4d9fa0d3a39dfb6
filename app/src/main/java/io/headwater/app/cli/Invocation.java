package io.headwater.app.cli;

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
final class Invocation {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  PrintWriter out() {
    return command.commandLine().getOut();
  }

  PrintWriter err() {
    return command.commandLine().getErr();
  }

  /** Null means the built-in settings. */
  @Nullable Path configFile() {
    Path option = ((Main) command.root().userObject()).config;
    String variable = System.getenv().getOrDefault("HEADWATER_CONFIG", "");
    return option != null || variable.isEmpty() ? option : Path.of(variable);
  }

  Config config() throws ConfigException {
    Path file = configFile();
    return file == null ? ConfigLoader.builtIn() : ConfigLoader.load(file, System.getenv());
  }

  GatewayLocation location() throws ConfigException {
    Path file = configFile();
    return file == null
        ? ConfigLoader.builtIn().location()
        : ConfigLoader.location(file, System.getenv());
  }
}
