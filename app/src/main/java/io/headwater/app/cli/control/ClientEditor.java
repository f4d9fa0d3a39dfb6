package io.headwater.app.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.access.ClientsFile;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminClient.NotRunningException;
import io.headwater.app.api.ControlApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.config.Adapters;
import io.headwater.app.config.GatewayLocation;
import io.headwater.app.config.LocalFiles;
import io.headwater.core.auth.Client;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The steps that every command which changes the list of clients takes. */
record ClientEditor(CliCommand cli, GatewayLocation location, List<Client> ofConfig) {
  static ClientEditor of(CliCommand cli) throws ConfigException {
    GatewayLocation location = cli.location();
    Path file = cli.configFile();
    List<Client> ofConfig =
        file == null
            ? List.of()
            : LocalFiles.read(file, System.getenv(), Adapters.BUILT_IN).clients(location.dataDir());
    return new ClientEditor(cli, location, ofConfig);
  }

  Set<String> namesInConfig() {
    return ofConfig.stream().map(Client::name).collect(Collectors.toSet());
  }

  /** Stores the change. An IllegalArgumentException in it is the operator's mistake. */
  void edit(ClientsFile.Edit edit) throws IOException {
    try {
      new ClientsFile(location).edit(edit);
    } catch (IllegalArgumentException e) {
      throw cli.usageError(e.getMessage());
    }
  }

  /** Has a running gateway apply the list now. Print a new secret first, since this can fail. */
  void tellGateway() throws IOException {
    try {
      new AdminClient(location).call(ControlApi.RELOAD_CLIENTS);
    } catch (NotRunningException stopped) {
      String when = "applies this within seconds, or from its start.";
      cli.err().println("No gateway answered. One that uses " + location.dataDir() + " " + when);
    }
  }

  /** The listed client, or null if the name is free. A new one would hide the config's. */
  @Nullable Client find(Map<String, Client> clients, String name) throws IOException {
    Client client = clients.get(name);
    if (client == null && namesInConfig().contains(name)) {
      throw new IOException(
          name + " is a client of the config; change it there, or take it over with `client add`");
    }
    return client;
  }

  Client require(Map<String, Client> clients, String name) throws IOException {
    Client client = find(clients, name);
    if (client == null) {
      throw new IOException(
          "no client is named " + Text.quote(name) + "; `client list` shows them");
    }
    return client;
  }

  static String readPassword() throws IOException {
    String password = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    if (password == null || password.isEmpty()) {
      throw new IOException("standard input had no password");
    }
    return password;
  }
}
