package io.headwater.app.cli.source;

import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.config.Config;
import io.headwater.core.config.ConfigException;
import io.headwater.core.disk.PrivateFiles;
import io.headwater.core.source.plant.PlantSourceConfig;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.util.List;
import picocli.CommandLine.Parameters;

/** A command whose first parameter names a source. */
abstract class SourceCommand extends CliCommand {
  @Parameters(index = "0", paramLabel = "SOURCE", description = "Its name under `sources`.")
  String name;

  final PlantSourceConfig source() throws ConfigException, IOException {
    Config config = config();
    List<PlantSourceConfig> all = config.plantSources();
    for (PlantSourceConfig source : all) {
      if (source.name().equals(name)) {
        // A source may keep a key there before the gateway has ever run.
        PrivateFiles.prepareDataDir(config.dataDir());
        return source;
      }
    }
    List<String> names = all.stream().map(PlantSourceConfig::name).toList();
    throw usageError(
        "no source is named "
            + Text.quote(name)
            + (names.isEmpty() ? "; the config has no `sources`" : "; there are " + names));
  }
}
