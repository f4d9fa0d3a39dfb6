package io.headwater.app.cli.control;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.config.ClientsReader;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "entry",
    description =
        "Prints a client's entry for a fleet file, and its new secret on standard error. It needs"
            + " no gateway, and stores nothing.")
final class ClientEntryCommand extends CliCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME")
  String name = "";

  @Mixin GrantOptions grants = new GrantOptions();

  @Option(
      names = "--password-stdin",
      description = "Takes a device's existing password from standard input, and prints none.")
  boolean hasPassword;

  @Override
  public Integer call() throws IOException {
    String secret = hasPassword ? ClientEditor.readPassword() : SecretHash.newSecret();
    SecretHash hash = hasPassword ? SecretHash.ofPassword(secret) : SecretHash.ofNewSecret(secret);
    try {
      Client client = grants.applyTo(new Client(name, hash, List.of(), List.of(), List.of()));
      out().println(ClientsReader.entry(client));
    } catch (IllegalArgumentException e) {
      throw usageError(e.getMessage());
    }
    if (!hasPassword) {
      err().println("The secret of " + name + ", which is shown only now: " + secret);
    }
    return 0;
  }
}
