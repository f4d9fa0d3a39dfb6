package io.headwater.app.cli.control;

import io.headwater.app.access.IdentityLock;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.ConfigSummary;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.tls.HostNames;
import io.headwater.app.tls.KeyType;
import io.headwater.app.tls.SiteCa;
import io.headwater.app.tls.Validity;
import io.headwater.core.config.ConfigException;
import io.headwater.core.source.ListenerConfig;
import io.headwater.core.source.SiteTls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Makes the site's CA and the gateway's certificate, for listeners with `tls: site`. Run"
            + " again, it keeps the CA and renews the certificate.")
final class TlsInitCommand extends CliCommand implements Callable<Integer> {
  @Option(
      names = "--name",
      split = ",",
      paramLabel = "HOST",
      description =
          "A name or address by which devices reach the gateway, beside this machine's own.")
  List<String> names = List.of();

  @Option(names = "--forget-names", description = "Leaves out the last certificate's names.")
  boolean forgetNames;

  @Option(
      names = "--key-type",
      paramLabel = "TYPE",
      description = "For a new CA and all that it signs: ec, or rsa for old firmware. Default: ec.")
  @Nullable KeyType keyType;

  @Mixin ValidityOption lifetime;

  @Override
  public Integer call() throws ConfigException, IOException {
    Path dataDir = location().dataDir();
    SiteTls files = SiteTls.in(dataDir);
    Path config = configFile();
    List<ListenerConfig> listeners =
        config == null ? List.of() : ConfigLoader.listeners(config, System.getenv());
    List<ListenerConfig> served =
        listeners.stream().filter(one -> files.forSenders().equals(one.tls())).toList();
    List<String> hosts = hosts(served);
    Validity validity = lifetime.validity();
    boolean isRenewal = Files.exists(files.gatewayCert());
    IdentityLock.hold(dataDir, () -> certify(files, hosts, validity));
    if (isRenewal) {
      out().println("A running gateway uses the new certificate within seconds.");
    } else if (served.isEmpty()) {
      out().println("A listener uses it with `tls: site`, as in the config that `init` writes:");
      out().println("  - {protocol: mqtt, address: \"0.0.0.0:8883\", tls: site}");
    } else {
      out().println("Start or restart the gateway, which then also listens with TLS on:");
      served.forEach(one -> ConfigSummary.line(out(), one.protocol().label(), one.address()));
    }
    if (!isRenewal) {
      out().println("Give each device its certificate:");
      out().println("  " + ConfigSummary.command("tls issue NAME", config));
    }
    return 0;
  }

  private List<String> hosts(List<ListenerConfig> served) throws IOException {
    List<String> hosts = new ArrayList<>(HostNames.ofThisMachine());
    try {
      names.stream().map(HostNames::parse).forEach(hosts::add);
      served.stream()
          .map(one -> HostNames.parse(one.address().fromThisMachine().host()))
          .forEach(hosts::add);
    } catch (IllegalArgumentException e) {
      throw usageError(e.getMessage());
    }
    return hosts;
  }

  private void certify(SiteTls files, List<String> hosts, Validity validity) throws IOException {
    try {
      boolean isNew = !SiteCa.exists(files);
      SiteCa ca =
          isNew ? SiteCa.create(files, keyType == null ? KeyType.EC : keyType) : SiteCa.open(files);
      if (keyType != null && keyType != ca.keyType()) {
        throw new IOException(
            "the CA has an %s key, and was left as it is; to make a new CA, move %s away first"
                .formatted(ca.keyType(), files.directory()));
      }
      out().println((isNew ? "Made" : "Kept") + " the site's CA, " + files.caCert() + ".");
      List<String> certified = ca.certifyGateway(hosts, !forgetNames, validity);
      out().println("Made the gateway's certificate, " + files.gatewayCert() + ", for:");
      out().println("  " + String.join(" ", certified));
    } catch (GeneralSecurityException e) {
      throw new IOException("no certificate could be made: " + e.getMessage(), e);
    }
  }
}
