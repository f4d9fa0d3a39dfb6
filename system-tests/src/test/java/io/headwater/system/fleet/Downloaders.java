package io.headwater.system.fleet;

import io.headwater.app.config.ConfigLoader;
import io.headwater.app.fleet.FleetDownloader;
import io.headwater.app.fleet.FleetSettings;
import io.headwater.core.config.ConfigException;
import io.headwater.core.egress.Egress;
import io.headwater.core.uplink.UplinkMeter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the downloader that a gateway with a config would have. */
final class Downloaders {
  private Downloaders() {}

  static FleetDownloader of(
      Path directory, String config, UplinkMeter meter, List<Map<String, String>> variables)
      throws IOException, ConfigException {
    Path file = Files.writeString(directory.resolve("downloader.yaml"), config);
    FleetSettings settings = ConfigLoader.load(file, Map.of()).fleet().settings();
    Map<String, String> environment = new HashMap<>();
    variables.forEach(environment::putAll);
    return new FleetDownloader(settings, new Egress(environment, meter), System::nanoTime);
  }
}
