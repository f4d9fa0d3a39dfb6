package io.headwater.app.cli;

import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminCommand.NoArguments;
import io.headwater.app.api.GatewayCommands;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "reload",
    description =
        "Has the gateway read its routes, clients, secrets and certificates again, as SIGHUP does.")
final class ReloadCommand implements Callable<Integer> {
  @Mixin Invocation invocation;

  @Override
  public Integer call() throws ConfigException, IOException {
    AdminClient gateway = new AdminClient(invocation.location());
    invocation.out().println(gateway.call(GatewayCommands.RELOAD, new NoArguments()).message());
    return 0;
  }
}
