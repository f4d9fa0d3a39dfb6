package io.headwater.app.cli.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import io.headwater.core.disk.DurableFiles;
import io.headwater.core.route.Route;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Adds suggested routes to a config, as a new file in the folder that it includes. */
final class RoutesFile {
  private static final String FOLDER = "routes.d";

  private RoutesFile() {}

  /** Writes the file, and keeps it only if the config then has its routes, and they hide none. */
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
    String fault;
    try {
      fault = faultOf(config.routes(), ConfigLoader.load(configFile, System.getenv()).routes());
      if (fault == null) {
        return file;
      }
    } catch (ConfigException e) {
      fault = e.getMessage();
    }
    Files.delete(file);
    throw new IOException("no routes were added to " + folder + ": " + fault);
  }

  /** A new route comes before a fleet file's, and before the rule that a source names a table. */
  private static @Nullable String faultOf(List<Route> before, List<Route> after) {
    Set<String> old = before.stream().map(Route::id).collect(Collectors.toSet());
    String takes =
        "the route %s would also take the messages %s; leave its samples out with --source, or"
            + " write a narrower route";
    List<Route> added = new ArrayList<>();
    for (Route route : after) {
      if (old.contains(route.id())) {
        for (Route earlier : added) {
          if (earlier.match().overlaps(route.match())) {
            return takes.formatted(Text.quote(earlier.id()), "of " + Text.quote(route.id()));
          }
        }
      } else if (route.match().matches("any.table.name")) {
        return takes.formatted(Text.quote(route.id()), "that are sent to a table's name");
      } else {
        added.add(route);
      }
    }
    return added.isEmpty()
        ? "the config does not read that folder; add: include: [" + FOLDER + "/*.yaml]"
        : null;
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
