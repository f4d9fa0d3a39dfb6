package io.headwater.app.cli.control;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.api.ControlApi;
import io.headwater.app.api.ControlApi.Outcome;
import io.headwater.app.api.ControlApi.PauseRequest;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "pause",
    description =
        "Stops forwarding until `resume`, even across a restart. Records are still taken.")
public final class PauseCommand implements Callable<Integer> {
  @Mixin CliCommand invocation;

  @Parameters(paramLabel = "DESTINATION", arity = "0..1", description = "Default: all.")
  @Nullable String destination;

  @Override
  public Integer call() throws ConfigException, IOException {
    return ask(invocation, ControlApi.PAUSE, destination);
  }

  static int ask(
      CliCommand invocation,
      AdminCommand<?, PauseRequest, Outcome> command,
      @Nullable String destination)
      throws ConfigException, IOException {
    Outcome outcome =
        new AdminClient(invocation.location()).call(command, new PauseRequest(destination));
    invocation.out().println(Text.printable(outcome.message()));
    return 0;
  }
}
