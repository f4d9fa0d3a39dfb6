package io.headwater.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.access.ClientsFile;
import io.headwater.app.access.PrivateFiles;
import io.headwater.app.config.Config;
import io.headwater.app.config.HealthConfig;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.Clients;
import io.headwater.core.auth.Principal;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.backlog.BacklogOperations;
import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.backlog.DeadLetterTable;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.IngestPolicy;
import io.headwater.core.ingest.Rerouter;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Priorities;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.shape.Shaper;
import io.headwater.core.source.ConnectorConfig;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The open store and what works on it with no network. The gateway has one; so has the CLI when
 * none runs. Whoever opens it closes its queue.
 */
public final class OpenStore {
  private static final Logger LOG = LoggerFactory.getLogger(OpenStore.class);

  private final RocksQueue queue;
  private final Clients clients = new Clients();
  private final Ingest ingest;
  private final Shaper shaper;
  private final DeadLetterOperations deadLetters;
  private final Map<String, DeadLetterTable> deadLetterTables = new HashMap<>();
  private final BacklogOperations backlog;
  private final Config config;
  private final MachineClock clock;
  private volatile Config rules;
  private volatile String grants = "";
  private long clientsVersion;
  private long clientReadings;
  private long appliedClientReading;
  private int clientCount;

  private OpenStore(Config config, RocksQueue queue, MachineClock clock) throws IOException {
    this.clock = clock;
    this.config = config;
    this.rules = config;
    this.queue = queue;
    this.ingest =
        new Ingest(queue, router(config, queue), config.limits(), config.whenFull(), clock);
    this.shaper = Shaper.open(config.routes(), queue);
    Rerouter reentry = new Rerouter(ingest, this::grantsOf);
    this.deadLetters = new DeadLetterOperations(queue, reentry, shaper);
    this.backlog = new BacklogOperations(queue, reentry, config.destinationNames());
    TableName table = config.deadLetterTable();
    if (table != null) {
      for (String name : config.destinationNames()) {
        DeadLetterTable rows =
            new DeadLetterTable(
                table,
                name,
                queue.destinationKey(name),
                config.gatewayId(),
                queue::id,
                clock::now,
                shaper);
        deadLetterTables.put(name, rows);
        queue.extendWrites(rows::withRows);
      }
    }
  }

  public static OpenStore open(Config config) throws IOException {
    PrivateFiles.prepareDataDir(config.dataDir());
    return on(
        RocksQueue.open(config.queueDir(), config.queue(), config.destinationRefs()),
        config,
        MachineClock.system());
  }

  /** The same for a queue that is open, which it closes if it fails. */
  public static OpenStore on(RocksQueue queue, Config config, MachineClock clock)
      throws IOException {
    try {
      OpenStore core = new OpenStore(config, queue, clock);
      core.prepareRules(config).apply();
      try {
        core.loadClients();
      } catch (IOException e) {
        // The backlog must still drain, and anonymous listeners still work.
        LOG.error("No client can sign in: {}", e.getMessage());
      }
      return core;
    } catch (IOException | RuntimeException e) {
      queue.close();
      throw e;
    }
  }

  /** Reads the list of clients, and returns how many it has. Blocks. */
  public synchronized int loadClients() throws IOException {
    prepareClients().apply();
    return clientCount;
  }

  /** Reads the list of clients. Blocks. */
  synchronized PreparedChange prepareClients() throws IOException {
    ClientsFile file = new ClientsFile(config.location());
    long version = file.version();
    long reading = ++clientReadings;
    Collection<Client> listed = file.read().values();
    return () -> applyClients(listed, version, reading);
  }

  private synchronized void applyClients(Collection<Client> listed, long version, long reading) {
    // An older list would let a client back in that was removed during the reload.
    if (reading > appliedClientReading) {
      appliedClientReading = reading;
      clientsVersion = version;
      clientCount = listed.size();
      grants = listed.stream().map(client -> client.name() + client.tables()).toList().toString();
      clients.replaceAll(listed);
      queue.reserve(exactNames(listed.stream().flatMap(client -> client.tables().stream())));
    }
  }

  /**
   * So that a removal takes effect even if the command could not reach the admin listener. Blocks.
   */
  synchronized void loadClientsIfChanged() throws IOException {
    if (new ClientsFile(config.location()).version() != clientsVersion) {
      loadClients();
    }
  }

  /** Prepares a config's routes and allowed tables. Blocks. */
  PreparedChange prepareRules(Config next) throws IOException {
    IngestPolicy policy =
        new IngestPolicy(router(next, queue), new TableGrant(next.allowedTables()));
    ingest.prepareFor(policy.router());
    return () -> applyRules(next, policy);
  }

  private void applyRules(Config next, IngestPolicy policy) {
    // The shaper first, or a record could come by a route that it does not know.
    shaper.applyConfig(next.routes());
    HealthConfig health = next.health();
    queue.prioritize(
        new Priorities(
            next.routes().stream()
                .collect(Collectors.toMap(route -> route.match().toString(), Route::priority)),
            health == null ? null : health.table()),
        config.deadLetterTable());
    ingest.applyConfig(policy);
    Stream<@Nullable TableName> named =
        Stream.concat(
            next.routes().stream().map(Route::fixedTable),
            Stream.of(
                next.unroutedTable(),
                next.deadLetterTable(),
                health == null ? null : health.table()));
    named = Stream.concat(named, next.sourceTables().values().stream());
    queue.reserve(
        exactNames(Stream.concat(named.map(String::valueOf), next.allowedTables().stream())));
    rules = next;
  }

  /** Changes when a dead letter may have a new place to go. */
  String rulesFingerprint() {
    String connectors =
        rules.connectors().stream()
            .map(connector -> connector.name() + connector.tables())
            .collect(Collectors.joining());
    return UUID.nameUUIDFromBytes(
            (shaper.fingerprint()
                    + rules.unroutedTable()
                    + rules.allowedTables()
                    + grants
                    + connectors)
                .getBytes(UTF_8))
        .toString();
  }

  /** The config as it was last read. */
  Config rules() {
    return rules;
  }

  Clients clients() {
    return clients;
  }

  /** The config as it was at the start. */
  public Config config() {
    return config;
  }

  public RocksQueue queue() {
    return queue;
  }

  public MachineClock clock() {
    return clock;
  }

  public Ingest ingest() {
    return ingest;
  }

  public Shaper shaper() {
    return shaper;
  }

  public BacklogOperations backlog() {
    return backlog;
  }

  public DeadLetterOperations deadLetters() {
    return deadLetters;
  }

  @Nullable DeadLetterTable deadLetterTable(String destination) {
    return deadLetterTables.get(destination);
  }

  private @Nullable Principal grantsOf(String name) {
    for (ConnectorConfig connector : rules.connectors()) {
      if (connector.name().equals(name)) {
        // If a client has the same name, nobody can say whose the dead letter is.
        return clients.grantsOf(name) == null ? Principal.internal(name, connector.tables()) : null;
      }
    }
    return clients.grantsOf(name);
  }

  private static List<TableName> exactNames(Stream<String> patterns) {
    return patterns.map(TableName::parse).filter(Objects::nonNull).toList();
  }

  private static Router router(Config config, RocksQueue queue) {
    return new Router(
        config.routes(),
        config.unroutedTable(),
        config.defaultDestinations(),
        queue::destinationKey);
  }
}
