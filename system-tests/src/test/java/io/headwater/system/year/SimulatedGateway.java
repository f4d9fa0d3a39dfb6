package io.headwater.system.year;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.run.OpenStore;
import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.queue.TableProgress;
import io.headwater.core.testing.FixedRoutes;
import io.headwater.core.testing.Intercepted;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.text.Sizes;
import io.headwater.core.uplink.UplinkAccount;
import io.headwater.storage.RocksQueue;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.storage.ledger.Ledgers.DestinationProgress;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A gateway without its listeners, in simulated time: the store, ingest, forwarders and chores. */
final class SimulatedGateway implements AutoCloseable {
  static final long QUOTA_BYTES = 32L * Sizes.MB;
  static final TableName DEAD_LETTER_TABLE = new TableName("main.site.dead_letters");

  private static final Logger LOG = LoggerFactory.getLogger(SimulatedGateway.class);

  /** The destinations' addresses are never used: a {@link MemoryCloud} takes the place of each. */
  private static final String CONFIG =
      """
      data_dir: %1$s
      queue: {max_size: %2$s, max_tables: 96}
      dead_letter_table: %3$s
      destinations:
        main: {%4$s}
        second: {%4$s}
      default_destinations: [main]
      routes:
        - {match: "site/{kind}", table: "main.site.{kind}"}
        - {match: "both/{kind}", table: "main.site.{kind}", destinations: [main, second]}
      """;

  private static final String UNUSED_ADDRESS =
      "type: zerobus, workspace_url: \"http://127.0.0.1:1\", endpoint: \"http://127.0.0.1:1\","
          + " client_id: unused, client_secret: unused";

  final SimulatedClock clock = new SimulatedClock();
  final MemoryCloud main = new MemoryCloud("main");

  /** It has {@code when_full: drop_oldest}. */
  final MemoryCloud second = new MemoryCloud("second");

  private final Config config;
  private final List<Forwarder> forwarders = new ArrayList<>();
  private final List<DeadLetterRetrier> healers = new ArrayList<>();
  private Consumer<Change> observer = change -> {};
  private OpenStore core;
  private boolean isRunning;

  SimulatedGateway(Path scratch, Path dataDir) throws IOException, ConfigException {
    String text =
        CONFIG.formatted(dataDir, Sizes.format(QUOTA_BYTES), DEAD_LETTER_TABLE, UNUSED_ADDRESS);
    config = ConfigLoader.load(Files.writeString(scratch.resolve("site.yaml"), text), Map.of());
  }

  /** Shows the observer every change that is about to be written, on any thread. */
  void observe(Consumer<Change> observer) {
    this.observer = observer;
  }

  void start() throws IOException {
    List<DestinationRef> destinations =
        List.of(new DestinationRef(main.name, false), new DestinationRef(second.name, false, true));
    RocksQueue queue =
        RocksQueue.openStepped(config.queueDir(), config.queue(), destinations, clock::nanos);
    core = OpenStore.on(queue, config, clock);
    isRunning = true;
    queue.extendWrites(
        changes -> {
          changes.forEach(observer);
          return changes;
        });
    RecordQueue inStep = Intercepted.inStepWith(clock, queue);
    ClockHistory history = ClockHistory.open(clock, inStep);
    for (DestinationConfig target : config.destinations()) {
      MemoryCloud cloud = target.name().equals(main.name) ? main : second;
      GatewayIdentity identity = new GatewayIdentity(config.gatewayId(), queue::id, Set.of());
      RowMaker rowMaker =
          new RowMaker(core.shaper(), history, identity, cloud.traits().timeColumn());
      Forwarder forwarder =
          new Forwarder(
              cloud.name,
              cloud,
              target.forwarding(),
              inStep,
              rowMaker,
              new UplinkAccount(cloud.name, 0, Duration.ZERO, inStep, clock),
              new ForwardObserver() {});
      await(forwarder.startOn(clock));
      forwarders.add(forwarder);
      healers.add(
          new DeadLetterRetrier(
              cloud.name, queue, core.deadLetters(), rowMaker, new FixedRoutes(forwarder)));
    }
  }

  /** Lets time pass, and then does a round of housekeeping. */
  void pass(Duration time) {
    clock.advance(time);
    for (DeadLetterRetrier retrier : healers) {
      try {
        retrier.runOnce(clock.nanos());
      } catch (IOException | Refusal e) {
        LOG.debug("Healing is left for the next round", e);
      }
    }
    clock.runDue();
    queue().maintain();
  }

  RocksQueue queue() {
    return core.queue();
  }

  Ingest ingest() {
    return core.ingest();
  }

  Path queueDir() {
    return config.queueDir();
  }

  RecordCounts counts(MemoryCloud cloud) {
    DestinationProgress standing = queue().destinationProgress(cloud.name);
    return standing.tables().stream()
        .map(TableProgress::counts)
        .reduce(standing.idle().counts(), RecordCounts::plus);
  }

  /** What an operator would be told of the trouble. */
  String describe() {
    return "the store's fault: %s; main: %s; second: %s; held: %s"
        .formatted(
            queue().fault(),
            counts(main),
            counts(second),
            forwarders.stream()
                .flatMap(forwarder -> forwarder.holds().values().stream())
                .map(trouble -> trouble.failure().detail())
                .distinct()
                .toList());
  }

  /** Stops the gateway, which can then be started again. */
  @Override
  public void close() throws IOException {
    if (isRunning) {
      isRunning = false;
      try {
        forwarders.forEach(forwarder -> await(forwarder.stop()));
      } finally {
        forwarders.clear();
        healers.clear();
        queue().close();
        clock.reboot();
      }
    }
  }

  private void await(Future<?> step) {
    for (clock.runDue(); !step.isComplete(); ) {
      clock.advance(Duration.ofMillis(100));
    }
    step.toCompletionStage().toCompletableFuture().join();
  }
}
