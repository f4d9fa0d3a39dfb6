package io.headwater.zerobus.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.ConfigFile;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.Destination;
import io.headwater.core.destination.type.DestinationConfig;
import io.headwater.core.destination.type.DestinationsReader;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.forward.DeliveryHold;
import io.headwater.core.forward.Forwarder;
import io.headwater.core.forward.batch.ForwardObserver;
import io.headwater.core.forward.context.ForwardSettings;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.shape.Shaper;
import io.headwater.core.testing.Await;
import io.headwater.core.testing.FixedRoutes;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.uplink.UplinkAccount;
import io.headwater.core.uplink.UplinkMeter;
import io.headwater.zerobus.ZerobusDestinationType;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/** A queue in memory, and the real forwarder and clients, with the stand-in at the far end. */
final class DeliveryFixture implements AutoCloseable {
  static final String TABLE = "main.iot.readings";
  private static final UUID STORE_ID = new UUID(1, 2);

  final ZerobusStandIn standIn = ZerobusStandIn.start().table(TABLE, "n BIGINT");
  final MemoryFixture store = new MemoryFixture();
  private final Vertx vertx;
  Destination destination;
  Forwarder forwarder;
  MachineClock clock = MachineClock.system();
  private String deployment;

  DeliveryFixture(Vertx vertx) {
    this.vertx = vertx;
  }

  /** Starts forwarding, with these keys of the destination's config. */
  void forward(String... keys) throws IOException, ConfigException {
    DestinationConfig config = config(keys);
    ForwardSettings settings = config.forwarding();
    destination =
        settings.metered() ? config.createForCheck(UplinkMeter.NONE) : standIn.destination();
    forwarder =
        new Forwarder(
            TestQueue.DESTINATION,
            destination,
            settings,
            store.queue(),
            new RowMaker(
                Shaper.open(List.of(), store.queue()),
                ClockHistory.open(clock, store.queue()),
                new GatewayIdentity("test", () -> STORE_ID, Set.of()),
                destination.traits().timeColumn()),
            new UplinkAccount(TestQueue.DESTINATION, 0, Duration.ZERO, store.queue(), clock),
            new ForwardObserver() {});
    deployment = vertx.deployVerticle(forwarder).await();
  }

  private DestinationConfig config(String... keys) throws ConfigException {
    String yaml =
        """
        destinations:
          main:
            type: zerobus
            workspace_url: %s
            endpoint: %s
            client_id: %s
            client_secret: %s
            %s
        """
            .formatted(
                standIn.workspaceUrl(),
                standIn.endpoint(),
                ZerobusStandIn.CLIENT_ID,
                ZerobusStandIn.CLIENT_SECRET,
                String.join("\n    ", keys));
    return new DestinationsReader(
            List.of(new ZerobusDestinationType()), Path.of("unused"), /* queueDiscards= */ false)
        .read(new ConfigFile(Path.of("test.yaml"), Map.of()).parse(yaml))
        .get(0);
  }

  /** A new retrier for the forwarder, whose routes never change. */
  DeadLetterRetrier retrier() throws IOException {
    return FixedRoutes.retrier(store.queue(), store.ingest(), forwarder);
  }

  void stopForwarding() {
    if (deployment != null) {
      vertx.undeploy(deployment).await();
      destination.close();
      deployment = null;
    }
  }

  static List<String> records(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> "{\"n\":" + n + "}").toList();
  }

  void send(String table, List<String> records) {
    Intake intake = store.ingest().begin(new Sender(Protocol.HTTP, "test"));
    assertThat(
            intake.add(
                new Message(table, null, List.of(), String.join("\n", records).getBytes(UTF_8))))
        .isEqualTo(new Verdict.Accepted(records.size()));
    intake.commit().join();
  }

  List<String> rows(String table) {
    return standIn.rows(table).stream().map(ZerobusStandIn.StoredRow::json).toList();
  }

  /** Null while the table has no trouble. */
  DeliveryFailure.Problem problem(String table) {
    DeliveryHold trouble = forwarder.holds().get(new TableName(table));
    return trouble == null ? null : trouble.failure().problem();
  }

  void awaitDrained() {
    Await.until("the queue is drained", () -> store.counts().queued() == 0);
  }

  @Override
  public void close() {
    stopForwarding();
    store.close();
    standIn.close();
  }
}
