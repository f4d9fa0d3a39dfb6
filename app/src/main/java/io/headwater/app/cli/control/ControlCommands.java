package io.headwater.app.cli.control;

import io.headwater.app.api.ControlApi;
import io.headwater.app.api.ControlApi.PauseRequest;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The commands that send one request of the {@link ControlApi}, and print its outcome. */
public final class ControlCommands {
  private ControlCommands() {}

  abstract static class OnDestination extends CliCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DESTINATION", arity = "0..1", description = "Default: all.")
    @Nullable String destination;
  }

  @Command(
      name = "pause",
      description =
          "Stops forwarding until `resume`, even across a restart. Records are still taken.")
  public static final class Pause extends OnDestination {
    @Override
    public Integer call() throws ConfigException, IOException {
      return print(this, admin().call(ControlApi.PAUSE, new PauseRequest(destination)));
    }
  }

  @Command(name = "resume", description = "Starts forwarding again after `pause`.")
  public static final class Resume extends OnDestination {
    @Override
    public Integer call() throws ConfigException, IOException {
      return print(this, admin().call(ControlApi.RESUME, new PauseRequest(destination)));
    }
  }

  @Command(
      name = "reload",
      description =
          "Has the gateway read its routes, clients, secrets and certificates again, and pull"
              + " its fleet file, as SIGHUP does.")
  public static final class Reload extends CliCommand implements Callable<Integer> {
    @Override
    public Integer call() throws ConfigException, IOException {
      return print(this, admin().call(ControlApi.RELOAD));
    }
  }

  private static int print(CliCommand cli, ControlApi.Outcome outcome) {
    cli.out().println(Text.printable(outcome.message()));
    return 0;
  }
}
