package io.headwater.mqtt.session;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.ByteBudget;
import io.headwater.core.limits.Limits;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class WillsTest {
  private static final String WILL = "{\"online\":false}";
  private static final int WILL_DELAY = 0x18;

  private BrokerFixture broker;
  private RawClient subscriber;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    broker = new BrokerFixture(directory);
    subscriber = broker.connect(5, "subscriber");
    subscriber.subscribe(TABLE, 0);
  }

  @AfterEach
  void stop() throws IOException {
    broker.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void firesOnceAfterTheLastMessageWhenTheConnectionBreaks(int version) throws IOException {
    RawClient client = broker.connect(new ConnectBuilder(version, "pump-7").will(TABLE, WILL));
    client.publish(TABLE, 0, 0, "{}");
    client.close();

    assertThat(List.of(subscriber.receive(), subscriber.receive())).containsExactly("{}", WILL);
    subscriber.expectNothing();
    assertStored("{}", WILL);
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 5})
  void doesNotFireWhenADisconnectWaitsBehindACommit(int version) throws IOException {
    RawClient client = broker.connect(new ConnectBuilder(version, "pump-7").will(TABLE, WILL));
    broker.store().gate().hold();
    client.send(client.message(TABLE, 0, 0, "{}"), new PacketWriter().packet(0xE0));
    client.close();
    broker.store().gate().awaitHeld();
    subscriber.expectNothing();
    broker.store().gate().release();

    assertThat(subscriber.receive()).isEqualTo("{}");
    assertStored("{}");
  }

  @Test
  void firesWhenTheDisconnectAsksForItAndGoesToTheTableInItsHeader() throws IOException {
    PacketWriter properties =
        new PacketWriter().userProperty("x-databricks-zerobus-table-name", TABLE);
    RawClient client =
        broker.connect(new ConnectBuilder(5, "pump-7").will("no/route", WILL, properties));
    client.send(new PacketWriter().u8(0x04).packet(0xE0));
    client.expectEnd();

    assertStored(WILL);
  }

  @Test
  void firesOnATakeover() throws IOException {
    RawClient old = broker.connect(new ConnectBuilder(5, "pump-7").will(TABLE, WILL));
    broker.connect(5, "pump-7");

    old.expectDisconnect(0x8E);
    assertStored(WILL);
  }

  @Test
  void firesWhenTheKeepAlivePasses() throws IOException {
    RawClient client =
        broker.connect(new ConnectBuilder(5, "pump-7").keepAlive(1).will(TABLE, WILL));

    client.expectDisconnect(0x8D);
    assertStored(WILL);
  }

  @Test
  void waitsForItsDelayOrTheEndOfTheSession() throws IOException {
    broker.connect(delayed("returns", 3600).persistent()).close();
    broker.connect(delayed("starts-clean", 3600).persistent()).close();
    broker.connect(delayed("delayed", 1).persistent()).close();
    broker.connect(delayed("expires", 3600).expiry(1)).close();
    broker.connect(new ConnectBuilder(5, "returns").persistent()).disconnect();
    broker.connect(5, "returns");
    broker.connect(5, "starts-clean");

    eventually().until(() -> broker.stored().size() >= 3);
    assertThat(broker.store().records(TABLE))
        .extracting(record -> record.envelope().sender().device())
        .containsExactlyInAnyOrder("starts-clean", "delayed", "expires");
  }

  @Test
  void isNoRecordWhenAFailingDiskEndedTheConnection() throws IOException {
    RawClient client = broker.connect(new ConnectBuilder(5, "pump-7").will(TABLE, WILL));
    broker.store().gate().fail();
    client.publish(TABLE, 1, 1, "{}");
    client.expectDisconnect(0x89);

    assertThat(subscriber.receive()).isEqualTo(WILL);
    subscriber.expectNothing();
    assertThat(broker.tally(RefusalCounts.Outcome.REFUSED_UNNOTICED))
        .as("wills that it tried to store")
        .isZero();
  }

  @Test
  void isNoRecordWhenTheClientGaveUpDuringAPause() throws IOException {
    RawClient client =
        broker.connect(new ConnectBuilder(5, "pump-7").keepAlive(1).will(TABLE, WILL));
    RawClient patient = broker.connect(new ConnectBuilder(5, "patient").keepAlive(1));
    RawClient clock = broker.connect(new ConnectBuilder(5, "clock").keepAlive(2));
    // The clock must be left alone before the budget is spent, or it is paused too.
    subscriber.expectNothing();
    try (ByteBudget.Account others = broker.ingest().budget().open(() -> {})) {
      others.hold(Limits.DEFAULTS.bufferBytes());
      for (RawClient paused : List.of(client, patient)) {
        paused.send(new PacketWriter().packet(0xC0));
        paused.expect(0xD0);
      }
      client.close();
      clock.expectDisconnect(0x8D);
    }

    patient.expectNothing();
    assertThat(subscriber.receive()).isEqualTo(WILL);
    assertStored();
  }

  @Test
  void isNoRecordAtShutdown() throws IOException {
    RawClient client = broker.connect(new ConnectBuilder(5, "pump-7").will(TABLE, WILL));
    subscriber.close();
    Future<Void> stopped = broker.stop();
    client.expectDisconnect(0x8B);
    stopped.await();

    assertThat(broker.stored()).isEmpty();
    assertThat(broker.tally(RefusalCounts.Outcome.REFUSED_UNNOTICED))
        .as("wills that it tried to store")
        .isZero();
  }

  private static ConnectBuilder delayed(String clientId, int seconds) {
    return new ConnectBuilder(5, clientId)
        .will(TABLE, WILL, new PacketWriter().u8(WILL_DELAY).u32(seconds));
  }

  /** The same client id gets in only after its will has fired, so the marker comes after that. */
  private void assertStored(String... payloads) throws IOException {
    RawClient later = broker.connect(5, "pump-7");
    later.publish("raw/marker", 1, 1, "marker");
    later.expectAck(1, 1);
    List<String> stored = broker.stored();
    assertThat(stored.subList(0, stored.size() - 1)).containsExactly(payloads);
  }
}
