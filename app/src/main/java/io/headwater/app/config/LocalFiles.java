package io.headwater.app.config;

import io.headwater.app.fleet.FleetFile;
import io.headwater.app.fleet.StoredFleetFile;
import io.headwater.core.auth.Client;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.config.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A config file and those that it includes, as they were when they were read. They make a config
 * alone, or with a fleet file. Every call blocks. Not thread-safe.
 */
public final class LocalFiles {
  private static final String NAME = "fleet file";
  private static final List<String> PULLED_KEYS =
      List.of("routes", "sources", "derived_tables", "clients");

  private final @Nullable Path path;
  private final ConfigFile file;
  private final Section root;
  private final Adapters adapters;

  LocalFiles(@Nullable Path path, ConfigFile file, Section root, Adapters adapters) {
    this.path = path;
    this.file = file;
    this.root = root;
    this.adapters = adapters;
  }

  public static LocalFiles read(Path path, Map<String, String> environment, Adapters adapters)
      throws ConfigException {
    ConfigFile file = new ConfigFile(path, environment);
    return new LocalFiles(path, file, file.root(), adapters);
  }

  /** The config with no fleet file. */
  public Config alone() throws ConfigException {
    return ConfigLoader.read(this, root, null, null);
  }

  public Config with(FleetFile pulled) throws ConfigException {
    return with(pulled, NAME);
  }

  /** The config with a fleet file, whose errors give it this name. */
  public Config with(FleetFile pulled, String name) throws ConfigException {
    return ConfigLoader.read(this, root.withPulled(parse(pulled, name)), pulled, null);
  }

  /** The config with the stored fleet file. If that is damaged or does not fit, it is left out. */
  Config withStored() throws ConfigException {
    Config alone = alone();
    if (alone.fleet() == null) {
      return alone;
    }
    String fault = null;
    for (StoredFleetFile stored : StoredFleetFile.both(alone.dataDir())) {
      try {
        FleetFile pulled = stored.read();
        if (pulled != null) {
          return with(pulled);
        }
      } catch (IOException | ConfigException | RuntimeException | StackOverflowError e) {
        boolean isWorded = e instanceof IOException || e instanceof ConfigException;
        fault = fault != null ? fault : isWorded ? e.getMessage() : e.toString();
      }
    }
    return fault == null ? alone : withoutStored(fault);
  }

  /** The config with no fleet file, although one is stored. */
  public Config withoutStored(String why) throws ConfigException {
    return ConfigLoader.read(this, root, null, "The stored fleet file is not used: " + why);
  }

  /** The {@code clients} here and in the stored fleet file. No secret need be set. */
  public List<Client> clients(Path dataDir) throws ConfigException {
    for (StoredFleetFile stored : StoredFleetFile.both(dataDir)) {
      try {
        FleetFile pulled = root.has("fleet_config") ? stored.read() : null;
        if (pulled != null) {
          return ClientsReader.read(root.withPulled(parse(pulled, NAME)));
        }
      } catch (IOException | ConfigException damaged) {
        // The gateway passes over this file too, and reports it.
      }
    }
    return ClientsReader.read(root);
  }

  @Nullable Path path() {
    return path;
  }

  ConfigFile file() {
    return file;
  }

  Adapters adapters() {
    return adapters;
  }

  private Section parse(FleetFile pulled, String name) throws ConfigException {
    return file.parsePulled(name, pulled.content()).allow(PULLED_KEYS);
  }
}
