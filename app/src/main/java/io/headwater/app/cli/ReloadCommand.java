package io.headwater.app.cli;

import io.headwater.app.admin.AdminClient;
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
    invocation
        .out()
        .println(
            new AdminClient(invocation.location()).post("/api/reload").path("message").asText());
    return 0;
  }
}
