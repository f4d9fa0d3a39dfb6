package io.headwater.app.cli.control;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminCommand.NoArguments;
import io.headwater.app.api.ControlApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "reload",
    description =
        "Has the gateway read its routes, clients, secrets and certificates again, as SIGHUP does.")
public final class ReloadCommand implements Callable<Integer> {
  @Mixin CliCommand invocation;

  @Override
  public Integer call() throws ConfigException, IOException {
    AdminClient gateway = new AdminClient(invocation.location());
    invocation.out().println(gateway.call(ControlApi.RELOAD, new NoArguments()).message());
    return 0;
  }
}
