package io.headwater.app.cli.control;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.access.ClientsFile;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminClient.NotRunningException;
import io.headwater.app.api.ControlApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.config.GatewayLocation;
import io.headwater.core.auth.Client;
import io.headwater.core.config.ConfigException;
import io.headwater.core.text.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;

/** The steps that every command which changes the list of clients takes. */
record ClientEditor(CliCommand cli, GatewayLocation location) {
  ClientEditor(CliCommand cli) throws ConfigException {
    this(cli, cli.location());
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

  static Client require(Map<String, Client> clients, String name) throws IOException {
    Client client = clients.get(name);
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
