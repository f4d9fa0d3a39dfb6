package io.headwater.app.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.access.ClientsFile;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminClient.NotRunningException;
import io.headwater.app.api.ControlApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.TextTable;
import io.headwater.app.config.GatewayLocation;
import io.headwater.app.json.Json;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "client",
    description =
        "Adds, lists or removes the clients that may write, on any protocol. It takes effect at"
            + " once.")
public final class ClientCommand extends CliCommand {
  record Listed(String name, List<String> tables, List<String> topics, List<String> subscribe) {}

  /** What a client may do. A list is null if its option is not given. */
  static final class Grants {
    @Option(
        names = "--tables",
        split = ",",
        paramLabel = "PATTERN",
        description = "The tables that it may write; * stands for any text. A new client needs it.")
    @Nullable List<String> tables;

    @Option(
        names = "--topics",
        split = ",",
        paramLabel = "FILTER",
        description =
            "The only topics or paths that it may send to, with + and # as in MQTT. Default: any.")
    @Nullable List<String> topics;

    @Option(
        names = "--subscribe",
        split = ",",
        paramLabel = "FILTER",
        description = "Where it may subscribe. Default, or with '': nowhere.")
    @Nullable List<String> subscriptions;

    /** The client with these grants. Throws IllegalArgumentException if the options are invalid. */
    Client applyTo(@Nullable Client old, String name, SecretHash secret) {
      List<String> allowed = given(tables, old, Client::tables);
      if (allowed.isEmpty()) {
        throw new IllegalArgumentException("give --tables, with the tables that it may write");
      }
      // An empty list would allow any topic, and `--topics "$A,$B"` is empty if both are unset.
      if (topics != null && topics.isEmpty()) {
        throw new IllegalArgumentException("--topics names no filter; write '#' for any topic");
      }
      boolean isNowhere = List.of("").equals(subscriptions);
      List<String> filters =
          isNowhere ? List.of() : given(subscriptions, old, Client::subscriptions);
      return new Client(name, secret, allowed, given(topics, old, Client::topics), filters);
    }

    private static List<String> given(
        @Nullable List<String> option, @Nullable Client old, Function<Client, List<String>> grant) {
      if (option != null) {
        return option;
      }
      return old == null ? List.of() : grant.apply(old);
    }
  }

  @Command(
      name = "add",
      description = "Adds a client, and prints its new secret. Only a hash is stored.")
  void add(
      @Parameters(paramLabel = "NAME") String name,
      @Mixin Grants grants,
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
    GatewayLocation location = location();
    String secret = hasPassword ? readPassword() : SecretHash.newSecret();
    try {
      SecretHash hash =
          hasPassword ? SecretHash.ofPassword(secret) : SecretHash.ofNewSecret(secret);
      ClientsFile.Edit add =
          clients -> {
            Client old = clients.get(name);
            if (old != null && !replace) {
              String advice = "give --replace to change it, which also changes its secret";
              throw new IOException("there is a client named " + name + "; " + advice);
            }
            clients.put(name, grants.applyTo(old, name, hash));
          };
      new ClientsFile(location).edit(add);
    } catch (IllegalArgumentException e) {
      throw usageError(e.getMessage());
    }
    if (!hasPassword) {
      out().println(secret);
    }
    tellGateway(location);
  }

  @Command(name = "list", description = "Lists the clients and what they may do.")
  void list(@Option(names = "--json", description = "Prints an array.") boolean json)
      throws ConfigException, IOException {
    List<Listed> rows = new ArrayList<>();
    for (Client client : new ClientsFile(location()).read().values()) {
      List<String> topics = client.topics().isEmpty() ? List.of("#") : client.topics();
      rows.add(new Listed(client.name(), client.tables(), topics, client.subscriptions()));
    }
    if (json) {
      out().println(Json.pretty(rows));
    } else {
      TextTable.printFields(out(), List.of("name", "tables", "topics", "subscribe"), rows);
    }
  }

  @Command(name = "remove", description = "Removes a client, and ends its connections and tokens.")
  void remove(@Parameters(paramLabel = "NAME") String name) throws ConfigException, IOException {
    GatewayLocation location = location();
    new ClientsFile(location)
        .edit(
            clients -> {
              if (clients.remove(name) == null) {
                throw new IOException(
                    "no client is named " + Text.quote(name) + "; `client list` shows them");
              }
            });
    tellGateway(location);
    out().println("Removed " + name + ".");
  }

  private static String readPassword() throws IOException {
    String password = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    if (password == null || password.isEmpty()) {
      throw new IOException("standard input had no password");
    }
    return password;
  }

  private void tellGateway(GatewayLocation location) throws IOException {
    try {
      new AdminClient(location).call(ControlApi.RELOAD_CLIENTS);
    } catch (NotRunningException stopped) {
      String when = "applies this within seconds, or from its start.";
      err().println("No gateway answered. One that uses " + location.dataDir() + " " + when);
    }
  }
}
