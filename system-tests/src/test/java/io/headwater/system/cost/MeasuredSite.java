package io.headwater.system.cost;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.app.run.OpenStore;
import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.config.ConfigException;
import io.headwater.core.derive.DerivedTables;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.testing.FixedRoutes;
import io.headwater.core.testing.Intercepted;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.core.uplink.UplinkAccount;
import io.headwater.storage.RocksQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The real store, ingest, forwarder and retrier of one destination, in simulated time. */
final class MeasuredSite implements AutoCloseable {
  final SimulatedClock clock = new SimulatedClock();
  final Config config;

  private final OpenStore core;
  private DeadLetterRetrier retrier;
  private DerivedTables derived;

  MeasuredSite(Path directory, String settings) throws IOException, ConfigException {
    Path file = directory.resolve("site.yaml");
    Files.writeString(file, "data_dir: " + directory.resolve("data") + "\n" + settings);
    config = ConfigLoader.load(file, Map.of());
    Files.createDirectories(config.dataDir());
    RocksQueue queue =
        RocksQueue.openStepped(
            config.queueDir(), config.queue(), config.destinationRefs(), clock::nanos);
    core = OpenStore.on(queue, config, clock);
  }

  DestinationConfig target() {
    return config.destinations().get(0);
  }

  void forwardTo(Destination destination) throws IOException {
    RecordQueue queue = Intercepted.inStepWith(clock, core.queue());
    GatewayIdentity identity = new GatewayIdentity(config.gatewayId(), core.queue()::id, Set.of());
    RowMaker rowMaker =
        new RowMaker(
            core.shaper(),
            ClockHistory.unsaved(clock),
            identity,
            destination.traits().timeColumn());
    String name = target().name();
    Forwarder forwarder =
        new Forwarder(
            name,
            destination,
            target().forwarding(),
            queue,
            rowMaker,
            new UplinkAccount(name, 0, Duration.ZERO, queue, clock),
            new ForwardObserver() {});
    forwarder.startOn(clock);
    clock.runDue();
    retrier =
        new DeadLetterRetrier(
            name, core.queue(), core.deadLetters(), rowMaker, new FixedRoutes(forwarder));
    derived = new DerivedTables(config.derivedTables(), core.deriveContext(rowMaker));
  }

  /** The source is a table's name, or one that a route matches. */
  void send(String source, String payload) {
    Intake intake = core.ingest().begin(new Sender(Protocol.HTTP, "pump-7"));
    intake.add(new Message(source, null, List.of(), payload.getBytes(UTF_8)));
    intake.commit().join();
    clock.runDue();
  }

  /** Lets time pass in steps, and does something at the start of each. */
  void run(Duration time, Duration step, Runnable each) {
    for (long steps = time.dividedBy(step); steps > 0; steps--) {
      each.run();
      clock.advance(step);
      derived.runOnce();
      try {
        retrier.runOnce(clock.nanos());
      } catch (IOException | Refusal e) {
        throw new AssertionError(e);
      }
      clock.runDue();
    }
  }

  RecordCounts counts(String table) {
    return core.queue().progress(target().name(), new TableName(table)).counts();
  }

  @Override
  public void close() throws IOException {
    core.queue().close();
  }
}
