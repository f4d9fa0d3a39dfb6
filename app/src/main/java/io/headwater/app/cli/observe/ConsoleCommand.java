package io.headwater.app.cli.observe;

import io.headwater.app.access.KeyFile;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminCommand.NoArguments;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.config.GatewayLocation;
import io.headwater.app.console.ConsoleApi;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.Address;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "console",
    description = "Prints the address that signs a browser in to the console.")
public final class ConsoleCommand implements Callable<Integer> {
  @Mixin CliCommand invocation;

  @Override
  public Integer call() throws ConfigException, IOException {
    GatewayLocation place = invocation.location();
    // Fails, with the reason, unless a gateway runs and takes the token.
    new AdminClient(place).call(ConsoleApi.OVERVIEW, new NoArguments());
    String signIn = "/#token=" + KeyFile.read(place.adminTokenFile());
    Address address = place.admin().address().fromThisMachine();
    String url = place.admin().url();
    String tunnelled = url.replace(address.toString(), "127.0.0.1:" + address.port());
    PrintWriter out = invocation.out();
    out.println(url + signIn);
    out.println();
    out.println("Open it in a browser. It gives full control until the gateway restarts.");
    out.printf(
        "From another machine, first run this there, with your login for this one, and open %s:%n",
        tunnelled.equals(url) ? "the same address" : tunnelled + signIn);
    out.printf("  ssh -N -L %d:%s USER@HOST%n", address.port(), address);
    return 0;
  }
}
