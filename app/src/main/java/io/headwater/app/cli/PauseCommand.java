package io.headwater.app.cli;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.api.GatewayCommands;
import io.headwater.app.api.GatewayCommands.Outcome;
import io.headwater.app.api.GatewayCommands.Target;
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
final class PauseCommand implements Callable<Integer> {
  @Mixin Invocation invocation;

  @Parameters(paramLabel = "DESTINATION", arity = "0..1", description = "Default: all.")
  @Nullable String destination;

  @Override
  public Integer call() throws ConfigException, IOException {
    return ask(invocation, GatewayCommands.PAUSE, destination);
  }

  static int ask(
      Invocation invocation, AdminCommand<?, Target, Outcome> command, @Nullable String destination)
      throws ConfigException, IOException {
    Outcome outcome = new AdminClient(invocation.location()).call(command, new Target(destination));
    invocation.out().println(Text.printable(outcome.message()));
    return 0;
  }
}
