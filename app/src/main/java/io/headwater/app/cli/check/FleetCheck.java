package io.headwater.app.cli.check;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.cli.context.InputFiles;
import io.headwater.app.config.Adapters;
import io.headwater.app.config.Config;
import io.headwater.app.config.FleetConfig;
import io.headwater.app.config.LocalFiles;
import io.headwater.app.fleet.FleetDownloader;
import io.headwater.app.fleet.FleetFile;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.egress.Egress;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkMeter;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Tries a fleet file against this gateway's config, and stores nothing. */
final class FleetCheck {
  private FleetCheck() {}

  /** The config as it would be if this file were published. */
  static Config load(CliCommand cli, Path file) throws ConfigException, IOException {
    Path config = cli.configFile();
    if (config == null) {
      throw cli.usageError("--fleet needs a gateway's config; name it with --config");
    }
    LocalFiles local = LocalFiles.read(config, System.getenv(), Adapters.BUILT_IN);
    try (InputStream in = InputFiles.open(file)) {
      byte[] content = in.readNBytes(FleetFile.MAX_BYTES);
      if (in.read() >= 0) {
        String most = Sizes.format(FleetFile.MAX_BYTES);
        throw new IOException(nameOf(file) + " is too large; a fleet file has at most " + most);
      }
      return local.with(new FleetFile(content), nameOf(file));
    }
  }

  private static String nameOf(Path file) {
    return file.toString().equals("-") ? "standard input" : file.toString();
  }

  /** Downloads the published file, and checks it. */
  static void pull(FleetConfig fleet, CheckReport report) {
    report.heading("Fleet file " + fleet.settings().file().name() + ":");
    Egress egress = new Egress(System.getenv(), UplinkMeter.NONE);
    try {
      FleetFile file =
          new FleetDownloader(fleet.settings(), egress, System::nanoTime).download(null);
      fleet.local().with(file).requireUsableFiles();
      report.ok("the published file is valid here, and has the id " + file.id());
    } catch (DeliveryFailure e) {
      report.fail("pulling it", e);
    } catch (ConfigException | IOException e) {
      report.fail(String.valueOf(e.getMessage()));
    }
  }
}
