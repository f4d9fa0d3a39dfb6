package io.headwater.app.cli.source;

import io.headwater.app.cli.context.Confirmation;
import io.headwater.core.config.ConfigException;
import io.headwater.core.source.plant.PlantSourceConfig.ServerCertificate;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "trust",
    description = "Shows the certificate of a source's server, and trusts it from then on.")
public final class TrustCommand extends SourceCommand implements Callable<Integer> {
  @Option(
      names = "--fingerprint",
      paramLabel = "SHA256",
      description = "Trusts the certificate only if it has this fingerprint, and does not ask.")
  @Nullable String fingerprint;

  @Mixin Confirmation confirmation;

  @Override
  public Integer call() throws ConfigException, IOException {
    review(source().serverCertificate());
    return 0;
  }

  /** Shows the certificate, and trusts it only if the operator vouches for it. */
  void review(ServerCertificate certificate) throws IOException {
    certificate.description().forEach(line -> out().println(Text.printable(line)));
    out().println("SHA-256: " + certificate.fingerprint());
    if (fingerprint == null) {
      confirmation.require(err(), "Is this the server's own certificate?", "nothing was trusted");
    } else if (!digits(fingerprint).equalsIgnoreCase(digits(certificate.fingerprint()))) {
      throw new IOException("the server's certificate has another SHA-256; nothing was trusted");
    }
    certificate.trust();
    out().println("The source " + name + " now trusts this certificate.");
  }

  private static String digits(String hex) {
    return hex.replaceAll("[:\\s]", "");
  }
}
