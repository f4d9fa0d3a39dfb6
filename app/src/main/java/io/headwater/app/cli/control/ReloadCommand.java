package io.headwater.app.cli.control;

import io.headwater.app.api.ControlApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
    name = "reload",
    description =
        "Has the gateway read its routes, clients, secrets and certificates again, as SIGHUP does.")
public final class ReloadCommand extends CliCommand implements Callable<Integer> {
  @Override
  public Integer call() throws ConfigException, IOException {
    out().println(admin().call(ControlApi.RELOAD).message());
    return 0;
  }
}
