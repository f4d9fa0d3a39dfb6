package io.headwater.app.config;

import static com.google.common.base.Preconditions.checkArgument;
import static io.headwater.core.config.ValueParsers.duration;
import static io.headwater.core.config.ValueParsers.intSize;
import static io.headwater.core.config.ValueParsers.integer;
import static io.headwater.core.config.ValueParsers.oneOf;
import static io.headwater.core.config.ValueParsers.size;
import static io.headwater.core.text.Sizes.GB;
import static io.headwater.core.text.Sizes.KB;
import static io.headwater.core.text.Sizes.MB;

import io.headwater.app.fleet.FleetFile;
import io.headwater.app.fleet.FleetSettings;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.config.Section;
import io.headwater.core.config.ValueParsers;
import io.headwater.core.derive.DerivedTablesReader;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.destination.type.DestinationsReader;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.limits.Limits;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.route.Route;
import io.headwater.core.route.config.RoutesReader;
import io.headwater.core.source.ConnectorConfig;
import io.headwater.core.source.ListenerConfig;
import io.headwater.core.source.ListenersReader;
import io.headwater.core.source.SiteTls;
import io.headwater.core.source.SourceConfig;
import io.headwater.core.source.SourceType;
import io.headwater.core.source.SourceType.ListenerEntry;
import io.headwater.core.source.SourceType.SourceEntry;
import io.headwater.core.source.SourcesReader;
import io.headwater.storage.disk.QueueSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Makes a {@link Config} from a file, or the built-in one. It contacts nothing. */
public final class ConfigLoader {
  private static final Duration TOKEN_LIFETIME = Duration.ofHours(1);

  private static final List<String> KEYS =
      List.of(
          "data_dir",
          "gateway_id",
          "admin",
          "listeners",
          "sources",
          "queue",
          "limits",
          "destinations",
          "default_destinations",
          "routes",
          DerivedTablesReader.KEY,
          "unrouted_table",
          "dead_letter_table",
          "health_table",
          "health_interval",
          "log",
          "allowed_tables",
          "clients",
          "include",
          "vars",
          "fleet_config",
          "token_lifetime");
  private static final List<String> LIMIT_KEYS =
      List.of(
          "record_size",
          "request_size",
          "nesting",
          "buffer_size",
          "connections",
          "request_timeout",
          "connections_per_address",
          "connect_timeout");
  private static final String BUILT_IN =
      """
      destinations: {local: {type: local}}
      routes:
        - match: "influx/+/+"
          table: local.default.influx
          format: influx
          measurement_column: measurement
      unrouted_table: local.default.messages
      otlp:
        traces: local.default.otel_spans
        logs: local.default.otel_logs
        metrics: local.default.otel_metrics
      """;

  private ConfigLoader() {}

  /** The built-in config: loopback listeners, and DuckDB under {@code ./data}. */
  public static Config builtIn() throws ConfigException {
    ConfigFile file = new ConfigFile(Path.of("built-in.yaml"), Map.of());
    return new LocalFiles(null, file, file.parse(BUILT_IN), Adapters.BUILT_IN).alone();
  }

  /** Reads only where the gateway is, so the variables of the other keys need not be set. */
  public static GatewayLocation location(Path path, Map<String, String> environment)
      throws ConfigException {
    ConfigFile file = new ConfigFile(path, environment);
    return location(file, file.root());
  }

  private static GatewayLocation location(ConfigFile file, Section root) throws ConfigException {
    Path dataDir = root.has("data_dir") ? root.path("data_dir") : file.resolve("data");
    return new GatewayLocation(
        dataDir, AdminConfig.read(root.section("admin"), SiteTls.in(dataDir)));
  }

  /** Reads only the listeners, open or closed, so the other keys' variables need not be set. */
  public static List<ListenerConfig> listeners(Path path, Map<String, String> environment)
      throws ConfigException {
    ConfigFile file = new ConfigFile(path, environment);
    Section root = file.root();
    return configsOf(listeners(root, Adapters.BUILT_IN, location(file, root)));
  }

  private static List<ListenerEntry> listeners(
      Section root, Adapters adapters, GatewayLocation location) throws ConfigException {
    SiteTls site = SiteTls.in(location.dataDir());
    return ListenersReader.read(root, adapters.sources(), location.admin().address(), site);
  }

  private static List<ListenerConfig> configsOf(List<ListenerEntry> entries) {
    return entries.stream().map(ListenerEntry::config).toList();
  }

  /** Reads a config file with those that it includes, and the stored fleet file if it fits. */
  public static Config load(Path path, Map<String, String> environment) throws ConfigException {
    return load(path, environment, Adapters.BUILT_IN);
  }

  public static Config load(Path path, Map<String, String> environment, Adapters adapters)
      throws ConfigException {
    return LocalFiles.read(path, environment, adapters).withStored();
  }

  /** Reads the settings of the local files, and of the fleet file if one is joined to them. */
  static Config read(
      LocalFiles local, Section root, @Nullable FleetFile pulled, @Nullable String fleetFault)
      throws ConfigException {
    ConfigFile file = local.file();
    Adapters adapters = local.adapters();
    root.allow(withSourceKeys(KEYS, adapters, SourceType::topLevelKeys));
    List<String> limitKeys = withSourceKeys(LIMIT_KEYS, adapters, SourceType::limitKeys);
    Limits limits = limits(root.section("limits").allow(limitKeys));
    Section queue = root.section("queue");
    queue.allow("max_size", "when_full", "compression", "max_tables", "commit_delay");
    String gatewayId = root.get("gateway_id", Function.identity(), hostName());
    GatewayLocation location = location(file, root);
    AdminConfig admin = location.admin();
    WhenFull whenFull = queue.get("when_full", oneOf(WhenFull.class), WhenFull.BLOCK);
    boolean dropsOldest = whenFull != WhenFull.BLOCK;
    List<DestinationConfig> destinations =
        new DestinationsReader(adapters.destinations(), location.dataDir(), dropsOldest).read(root);
    Function<String, String> destination = nameAmong(destinations);
    List<String> defaults = root.values("default_destinations", destination);
    List<ListenerEntry> listeners = new ArrayList<>(listeners(root, adapters, location));
    List<ListenerConfig> closed =
        configsOf(listeners).stream().filter(SiteTls.in(location.dataDir())::isAwaitedBy).toList();
    listeners.removeIf(entry -> closed.contains(entry.config()));
    List<Route> routes = RoutesReader.read(root, Formats.BUILT_IN, destination);
    List<String> allowed =
        root.has("allowed_tables")
            ? root.values("allowed_tables", ValueParsers::tablePattern)
            : List.of("*");
    FleetSettings fleet = FleetSettings.read(root, destinations);
    return new Config(
        local.path(),
        pulled == null ? file.id() : pulled.id(),
        fleet == null ? null : new FleetConfig(fleet, local, pulled, fleetFault),
        adapters,
        location.dataDir(),
        gatewayId,
        admin,
        configsOf(listeners),
        closed,
        queue(queue, whenFull),
        whenFull,
        limits,
        root.get("token_lifetime", duration(1000), TOKEN_LIFETIME),
        sources(root, adapters, gatewayId, listeners, location.dataDir()),
        destinations,
        defaults,
        routes,
        DerivedTablesReader.read(root, routes, destination, defaults, new TableGrant(allowed)),
        root.find("unrouted_table", ValueParsers::table),
        root.find("dead_letter_table", ValueParsers::table),
        root.find("health_table", ValueParsers::table),
        healthInterval(root, destinations, defaults),
        log(root.section("log")),
        allowed,
        ClientsReader.read(root),
        List.copyOf(file.withSecrets()),
        file.environmentNames());
  }

  private static List<SourceConfig> sources(
      Section root,
      Adapters adapters,
      String gatewayId,
      List<ListenerEntry> listeners,
      Path dataDir)
      throws ConfigException {
    List<SourceEntry> entries = SourcesReader.read(root, adapters.sources(), dataDir);
    List<SourceConfig> sources = new ArrayList<>();
    for (SourceType type : adapters.sources()) {
      SourceType.ListenerKind kind = type.listenerKind();
      List<ListenerEntry> own =
          listeners.stream()
              .filter(entry -> kind != null && entry.config().protocol().equals(kind.protocol()))
              .toList();
      List<SourceEntry> ownEntries =
          entries.stream().filter(entry -> entry.type().equals(type.entryType())).toList();
      sources.add(type.read(new SourceType.Input(root, gatewayId, own, ownEntries)));
    }
    Set<String> names = new HashSet<>();
    for (SourceConfig source : sources) {
      for (ConnectorConfig connector : source.connectors()) {
        String name = connector.name();
        if (!names.add(name)) {
          throw root.section("sources")
              .error(name, "a bridge is named " + name + " too; rename one");
        }
      }
    }
    return List.copyOf(sources);
  }

  private static List<String> withSourceKeys(
      List<String> common, Adapters adapters, Function<SourceType, List<String>> keysOf) {
    List<String> keys = new ArrayList<>(common);
    adapters.sources().forEach(type -> keys.addAll(keysOf.apply(type)));
    return keys;
  }

  /** A parser that accepts only the name of one of these destinations. */
  private static Function<String, String> nameAmong(List<DestinationConfig> destinations) {
    List<String> names = destinations.stream().map(DestinationConfig::name).toList();
    return name -> {
      checkArgument(names.contains(name), "the destinations are %s", String.join(", ", names));
      return name;
    };
  }

  private static Duration healthInterval(
      Section root, List<DestinationConfig> destinations, List<String> defaults)
      throws ConfigException {
    boolean isMetered =
        destinations.stream()
            .filter(one -> defaults.isEmpty() || defaults.contains(one.name()))
            .anyMatch(one -> one.forwarding().metered());
    Duration usual = isMetered ? Duration.ofHours(1) : Duration.ofMinutes(1);
    Duration interval = root.get("health_interval", duration(1000), usual);
    if (!root.has("health_table") && root.has("health_interval")) {
      throw root.error("health_interval", "health_interval needs a health_table");
    }
    return interval;
  }

  private static LogConfig log(Section log) throws ConfigException {
    log.allow("format", "level");
    return new LogConfig(
        log.get("format", oneOf(LogConfig.Style.class), LogConfig.DEFAULT.format()),
        log.get("level", oneOf(LogConfig.Level.class), LogConfig.DEFAULT.level()));
  }

  private static QueueSettings queue(Section queue, WhenFull whenFull) throws ConfigException {
    QueueSettings usual = QueueSettings.DEFAULTS;
    return new QueueSettings(
        queue.get(
            "max_size", size(QueueSettings.SMALLEST_QUOTA, 1024 * 1024 * GB), usual.maxBytes()),
        queue.get("compression", oneOf(QueueSettings.Compression.class), usual.compression()),
        queue.get("max_tables", integer(1, 10_000), usual.maxTables()),
        queue.get(
            "commit_delay", duration(0, QueueSettings.LONGEST_COMMIT_DELAY), usual.commitDelay()),
        whenFull == WhenFull.DROP_OLDEST);
  }

  private static Limits limits(Section limits) throws ConfigException {
    Limits usual = Limits.DEFAULTS;
    return new Limits(
        limits.get("record_size", intSize(KB, 128 * MB), usual.recordBytes()),
        limits.get("request_size", intSize(KB, 256 * MB), usual.requestBytes()),
        limits.get("nesting", integer(1, 500), usual.nestingDepth()),
        limits.get("buffer_size", size(64L * KB, GB), usual.bufferBytes()),
        limits.get("connections", integer(1, 1_000_000), usual.connections()),
        limits.get("request_timeout", duration(100), usual.requestTimeout()),
        limits.get("connections_per_address", integer(1, 1_000_000), usual.connectionsPerAddress()),
        limits.get("connect_timeout", duration(100), usual.connectTimeout()));
  }

  /** Asks the kernel for the host name. Java's own call asks DNS, and hangs with no uplink. */
  public static String hostName() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException notLinux) {
      return System.getenv().getOrDefault("HOSTNAME", "localhost");
    }
  }
}
