package io.headwater.app.cli.control;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.headwater.app.access.ClientsFile;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.TextTable;
import io.headwater.app.json.Json;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "client",
    description =
        "Manages the clients that may sign in, on any protocol. A change takes effect at once.",
    subcommands = {ClientRotateCommand.class, ClientImportCommand.class, ClientEntryCommand.class})
public final class ClientCommand extends CliCommand {
  /** A row of the list. {@code from} is null for a client of clients.json. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  record Listed(
      String name,
      List<String> tables,
      List<String> topics,
      List<String> subscribe,
      @Nullable String from) {}

  @Command(
      name = "add",
      description = "Adds a client, and prints its new secret. Only a hash is stored.")
  void add(
      @Parameters(paramLabel = "NAME") String name,
      @Mixin GrantOptions grants,
      @Option(
              names = "--password-stdin",
              description =
                  "Takes a device's existing password from standard input, and prints none.")
          boolean hasPassword,
      @Option(
              names = "--replace",
              description =
                  "Gives a client of that name a new secret, and ends its connections and tokens."
                      + " Grants that are not named stay.")
          boolean replace)
      throws ConfigException, IOException {
    ClientEditor editor = ClientEditor.of(this);
    String secret = hasPassword ? ClientEditor.readPassword() : SecretHash.newSecret();
    SecretHash hash = hasPassword ? SecretHash.ofPassword(secret) : SecretHash.ofNewSecret(secret);
    editor.edit(
        clients -> {
          Client old = clients.get(name);
          if (old != null && !replace) {
            String advice = "give --replace to change it, which also changes its secret";
            throw new IOException("there is a client named " + name + "; " + advice);
          }
          Client client =
              old == null
                  ? new Client(name, hash, List.of(), List.of(), List.of())
                  : old.withSecret(hash);
          clients.put(name, grants.applyTo(client));
        });
    if (!hasPassword) {
      out().println(secret);
    }
    editor.tellGateway();
  }

  @Command(name = "list", description = "Lists the clients and what they may do.")
  void list(
      @Option(names = "--json", description = "Prints an array.") boolean json,
      @Option(
              names = "--old",
              description =
                  "Lists the old secrets and certificates that are still good, and their use.")
          boolean old)
      throws ConfigException, IOException {
    if (old) {
      OldCredentialsTable.print(this, json);
      return;
    }
    List<Listed> rows = new ArrayList<>();
    Map<String, Client> own = new ClientsFile(location()).read();
    Map<String, Client> all = new TreeMap<>(own);
    ClientEditor.of(this).ofConfig().forEach(client -> all.putIfAbsent(client.name(), client));
    for (Client client : all.values()) {
      boolean isAnywhere = client.topics().isEmpty() && !client.tables().isEmpty();
      List<String> topics = isAnywhere ? List.of("#") : client.topics();
      String from = own.containsKey(client.name()) ? null : "config";
      rows.add(new Listed(client.name(), client.tables(), topics, client.subscriptions(), from));
    }
    if (json) {
      out().println(Json.pretty(rows));
    } else {
      List<String> columns = List.of("name", "tables", "topics", "subscribe", "from");
      TextTable.printFields(out(), all.size() > own.size() ? columns : columns.subList(0, 4), rows);
    }
  }

  @Command(
      name = "remove",
      description = "Removes a client, and ends its connections, tokens and certificates.")
  void remove(@Parameters(paramLabel = "NAME") String name) throws ConfigException, IOException {
    ClientEditor editor = ClientEditor.of(this);
    editor.edit(clients -> clients.remove(editor.require(clients, name).name()));
    editor.tellGateway();
    out().println("Removed " + name + ".");
    if (editor.namesInConfig().contains(name)) {
      err()
          .println(
              "The config has a client "
                  + name
                  + " too, whose secret is now good; remove it there.");
    }
  }
}
