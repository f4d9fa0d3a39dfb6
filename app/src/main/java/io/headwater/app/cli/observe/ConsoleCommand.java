package io.headwater.app.cli.observe;

import io.headwater.app.access.KeyFile;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.config.GatewayLocation;
import io.headwater.app.console.ConsoleApi;
import io.headwater.core.config.ConfigException;
import io.headwater.core.model.Address;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
    name = "console",
    description = "Prints the address that signs a browser in to the console.")
public final class ConsoleCommand extends CliCommand implements Callable<Integer> {
  @Override
  public Integer call() throws ConfigException, IOException {
    GatewayLocation location = location();
    // Fails, with the reason, unless a gateway runs and takes the token.
    new AdminClient(location).call(ConsoleApi.OVERVIEW);
    String signIn = "/#token=" + KeyFile.read(location.adminTokenFile());
    Address address = location.admin().address().fromThisMachine();
    String url = location.admin().url();
    String tunnelled = url.replace(address.toString(), "127.0.0.1:" + address.port());
    PrintWriter out = out();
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
