package io.headwater.app.cli.control;

import io.headwater.app.access.ClientsFile;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.ConfigSummary;
import io.headwater.app.tls.SiteCa;
import io.headwater.app.tls.SiteCa.DeviceIdentity;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.OldCredential;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.config.ConfigException;
import io.headwater.core.disk.PrivateFiles;
import io.headwater.core.source.SiteTls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "issue",
    description =
        "Writes a device's certificate, its key and the site's CA, and adds its client if there is"
            + " none. With no grants, a new client may write any table. An earlier certificate"
            + " stays good for the overlap.")
final class TlsIssueCommand extends CliCommand implements Callable<Integer> {
  @Parameters(paramLabel = "NAME", description = "The client's name.")
  String name;

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "The directory for ca.pem, cert.pem and key.pem. Default: ./NAME.")
  @Nullable Path directory;

  @Mixin GrantOptions grants;
  @Mixin OverlapOption overlap;
  @Mixin ValidityOption lifetime;

  @Override
  public Integer call() throws ConfigException, IOException, GeneralSecurityException {
    ClientEditor editor = ClientEditor.of(this);
    SiteCa ca = SiteCa.open(SiteTls.in(editor.location().dataDir()));
    Map<String, Client> listed = new ClientsFile(editor.location()).read();
    Client granted;
    try {
      granted = withGrants(editor.find(listed, name));
    } catch (IllegalArgumentException e) {
      throw usageError(e.getMessage());
    }
    DeviceIdentity identity = ca.issue(name, lifetime.validity());
    Path out = Objects.requireNonNullElse(directory, Path.of(name));
    if (!Files.exists(out)) {
      PrivateFiles.createDirectory(out);
      PrivateFiles.handOver(out);
    }
    Map<Path, String> files = new TreeMap<>();
    files.put(out.resolve("ca.pem"), identity.ca());
    files.put(out.resolve("cert.pem"), identity.cert());
    files.put(out.resolve("key.pem"), identity.key());
    SecretFiles.writeBefore(files, () -> editor.edit(clients -> list(clients, identity.hash())));
    report(out, granted);
    editor.tellGateway();
    return 0;
  }

  private void list(Map<String, Client> clients, SecretHash certificate) {
    OldCredential.Kind kind = OldCredential.Kind.CERTIFICATE;
    Client client = withGrants(clients.get(name));
    clients.put(
        name, client.rotated(kind, certificate, overlap.length(), MachineClock.system().now()));
  }

  private Client withGrants(@Nullable Client listed) {
    List<String> tables = grants.subscriptions == null ? List.of("*") : List.of();
    return grants.applyTo(
        listed != null
            ? listed
            : new Client(name, SecretHash.ofNoSecret(), tables, List.of(), List.of()));
  }

  private void report(Path out, Client client) {
    out().println("Copy these to the device:");
    ConfigSummary.line(out(), "CA", out.resolve("ca.pem"));
    ConfigSummary.line(out(), "cert", out.resolve("cert.pem"));
    ConfigSummary.line(out(), "key", out.resolve("key.pem"));
    String tables = String.join(", ", client.tables());
    String may = tables.equals("*") ? "write any table" : "write " + tables;
    out().println(name + " may " + (tables.isEmpty() ? "only subscribe" : may) + ".");
    if (client.certificate() != null) {
      out().println(ClientRotateCommand.fateOfOld("certificate", name, overlap.length()));
    }
  }
}
