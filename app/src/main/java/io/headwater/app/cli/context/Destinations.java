package io.headwater.app.cli.context;

import io.headwater.app.config.Config;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.text.Text;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ParameterException;

/** Chooses among the config's destinations. */
public final class Destinations {
  private Destinations() {}

  /** The one that {@code --destination} names, or else all. */
  public static List<DestinationConfig> named(
      @Nullable String name, Config config, CliCommand invocation) {
    if (name != null && !config.destinationNames().contains(name)) {
      throw new ParameterException(
          invocation.command.commandLine(),
          "no destination is named "
              + Text.quote(name)
              + "; there are "
              + config.destinationNames());
    }
    return config.destinations().stream()
        .filter(target -> name == null || target.name().equals(name))
        .toList();
  }

  /** Whether it gets the messages whose route names no destination. */
  public static boolean isDefault(String name, Config config) {
    return config.defaultDestinations().isEmpty() || config.defaultDestinations().contains(name);
  }
}
