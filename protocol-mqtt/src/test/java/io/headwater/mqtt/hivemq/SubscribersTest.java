package io.headwater.mqtt.hivemq;

import static io.headwater.core.testing.TestGateway.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.BrokerSetup;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.PacketWriter;
import io.headwater.mqtt.testing.RawClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a subscriber gets, on a listener that takes both anonymous senders and clients. */
class SubscribersTest {
  private final BrokerSetup setup = new BrokerSetup();
  private BrokerFixture broker;

  @BeforeEach
  void start(@TempDir Path directory) throws IOException {
    setup.add("node", List.of("*"), List.of(), List.of());
    broker = setup.start(directory, BrokerSetup.OPEN);
  }

  @AfterEach
  void stop() throws IOException {
    broker.close();
  }

  @Test
  void anAnonymousSubscriberReadsNothingOfASignedInClient() throws IOException {
    RawClient live = subscriber(new ConnectBuilder(5, "live"), "#");
    RawClient shared = subscriber(new ConnectBuilder(5, "shared"), "$share/g/#");
    subscriber(new ConnectBuilder(5, "away").persistent(), "#").disconnect();
    RawClient screen = subscriber(new ConnectBuilder(5, "a").as("screen"), "$share/g/#");
    RawClient pump =
        broker.connect(new ConnectBuilder(5, "a").will("raw/pump/will", "gone").as("pump"));

    retain(pump, "raw/pump/state", "secret");
    pump.close();
    assertThat(List.of(screen.receive(), screen.receive())).containsExactly("secret", "gone");
    retain(broker.connect(4, "open"), "raw/open", "public");

    RawClient late = subscriber(new ConnectBuilder(4, "late"), "raw/pump/state");
    late.subscribe("#", 0);
    RawClient back = broker.connect(new ConnectBuilder(5, "away").persistent());
    for (RawClient reader : List.of(live, shared, late, back, screen)) {
      assertThat(reader.receive()).isEqualTo("public");
      assertThat(reader.countUntilQuiet()).isZero();
    }
    assertThat(subscriber(new ConnectBuilder(4, "b").as("screen"), "#").countUntilQuiet())
        .isEqualTo(2);
  }

  @Test
  void aFilterThatBeginsWithAWildcardMatchesNoDollarTopic() throws IOException {
    RawClient sender = broker.connect(new ConnectBuilder(4, "thing").will("$aws/will", "gone"));
    retain(sender, "$aws/things/1", "retained");
    RawClient named = subscriber(new ConnectBuilder(5, "named"), "$aws/#");
    RawClient wild = subscriber(new ConnectBuilder(5, "wild"), "#");
    wild.subscribe("+/things/+", 1);
    wild.subscribe("$share/g/#", 1);

    retain(sender, "$aws/things/2", "live");
    sender.close();

    assertThat(List.of(named.receive(), named.receive(), named.receive()))
        .containsExactly("retained", "live", "gone");
    assertThat(wild.countUntilQuiet()).isZero();
  }

  @Test
  void aSystemMessageNeedsNoGrantAndThenReachesNobody() throws IOException {
    RawClient screen = subscriber(new ConnectBuilder(5, "a").as("screen"), "$SYS/#");

    retain(broker.connect(new ConnectBuilder(4, "a").as("pump")), "$SYS/a", "not granted");
    retain(broker.connect(new ConnectBuilder(4, "a").as("node")), "$SYS/b", "granted");

    assertThat(screen.receive()).isEqualTo("granted");
    assertThat(subscriber(new ConnectBuilder(5, "b").as("screen"), "$SYS/#").countUntilQuiet())
        .isOne();
    assertThat(broker.store().counts().accepted()).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"raw/#", "$share/g/raw/#"})
  void aSubscriberGetsAsManyMessagesAsItsReceiveMaximum(String filter) throws IOException {
    RawClient reader = subscriber(new ConnectBuilder(5, "reader").receiveMaximum(2), filter);
    RawClient sender = broker.connect(4, "sender");
    for (int n = 1; n <= 4; n++) {
      sender.publish("raw/a", 1, n, "m" + n);
      sender.expectAck(1, n);
    }

    RawClient.Packet first = reader.expect(0x32);
    assertThat(reader.expect(0x32).body()).asString(UTF_8).endsWith("m2");
    reader.expectNothing();
    assertThat(reader.accept(first)).isEqualTo("m1");
    assertThat(List.of(reader.receive(), reader.receive())).containsExactly("m3", "m4");
  }

  @Test
  void aSharedSubscriptionEndsWithItsUnsubscribe() throws IOException {
    RawClient reader = subscriber(new ConnectBuilder(4, "reader"), "$share/g/raw/#");
    reader.send(new PacketWriter().u16(2).text("$share/g/raw/#").packet(0xA2));
    reader.expect(0xB0);

    retain(broker.connect(4, "sender"), "raw/a", "1");

    assertThat(reader.countUntilQuiet()).isZero();
  }

  @Test
  void aNodeWithNoGrantHearsItsHostsStateAndNoClientsCommands() throws IOException {
    RawClient node = subscriber(new ConnectBuilder(4, "n").as("node"), "spBv1.0/g/NCMD/n");
    for (String filter : List.of("spBv1.0/+/DCMD/#", "spBv1.0/g/NDEATH/n", "spBv1.0/STATE/scada")) {
      assertThat(node.subscribe(filter, 1)).isOne();
    }
    for (String filter : List.of("#", "spBv1.0/#", "spBv1.0/g/+/n", "$share/g/spBv1.0/g/NCMD/n")) {
      assertThat(node.subscribe(filter, 1)).isEqualTo(0x80);
    }
    RawClient scada = broker.connect(new ConnectBuilder(4, "a").as("screen"));

    for (String topic : List.of("g/NCMD/n", "g/DCMD/n/d", "STATE/scada")) {
      retain(scada, "spBv1.0/" + topic, topic);
    }

    assertThat(node.receive()).isEqualTo("STATE/scada");
    node.subscribe("spBv1.0/g/NCMD/n", 1);
    assertThat(node.countUntilQuiet()).isZero();
  }

  @Test
  void aBadFilterIsRefusedAndListedAndTheConnectionGoesOn() throws IOException {
    RawClient client = broker.connect(5, "odd");

    assertThat(client.subscribe("a/#/b", 0)).isEqualTo(0x8F);
    assertThat(client.subscribe("$share/g", 0)).isEqualTo(0x8F);

    eventually()
        .untilAsserted(
            () ->
                assertThat(broker.refusals())
                    .containsExactly(
                        "odd: sent a SUBSCRIBE to '$share/g', which is no topic filter"));
  }

  private RawClient subscriber(ConnectBuilder connect, String filter) throws IOException {
    RawClient client = broker.connect(connect);
    assertThat(client.subscribe(filter, 1)).isOne();
    return client;
  }

  private static void retain(RawClient client, String topic, String payload) throws IOException {
    client.send(client.message(topic, 1, 1, payload, RawClient.RETAIN, new PacketWriter()));
    client.expectAck(1, 1);
  }
}
