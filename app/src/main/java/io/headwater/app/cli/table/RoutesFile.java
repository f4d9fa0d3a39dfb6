package io.headwater.app.cli.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import io.headwater.core.disk.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Locale;

/** Adds suggested routes to a config, as a new file in the folder that it includes. */
final class RoutesFile {
  private static final String FOLDER = "routes.d";

  private RoutesFile() {}

  /** Writes the file, and keeps it only if the config then loads and has its routes. */
  static Path write(Config config, Path configFile, String routes) throws IOException {
    Path folder = configFile.resolveSibling(FOLDER);
    if (!Files.isDirectory(folder)) {
      Files.createDirectory(folder);
      // The gateway's user may be another, whatever the umask. Routes hold no secret.
      Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxr-xr-x"));
    }
    Path file = nextName(folder);
    String text = "# Written by `headwater table suggest --write`. It may be edited.\n" + routes;
    Path draft = DurableFiles.writeDraft(file, text.getBytes(UTF_8));
    Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-r--r--"));
    DurableFiles.rename(draft, file);
    String fault = "the config does not read that folder; add: include: [" + FOLDER + "/*.yaml]";
    try {
      if (ConfigLoader.load(configFile, System.getenv()).routes().size() > config.routes().size()) {
        return file;
      }
    } catch (ConfigException e) {
      fault = e.getMessage();
    }
    Files.delete(file);
    throw new IOException("no routes were added to " + folder + ": " + fault);
  }

  /** A name that sorts after the earlier ones, so that their routes keep their sources. */
  private static Path nextName(Path folder) {
    int number = 9998;
    while (number > 0 && !Files.exists(named(folder, number))) {
      number--;
    }
    return named(folder, number + 1);
  }

  private static Path named(Path folder, int number) {
    return folder.resolve(String.format(Locale.ROOT, "suggested-%04d.yaml", number));
  }
}
