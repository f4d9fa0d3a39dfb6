package io.headwater.core.format.sparkplug;

import static io.headwater.core.testing.SparkplugMessage.alias;
import static io.headwater.core.testing.SparkplugMessage.metric;
import static io.headwater.core.testing.SparkplugMessage.payload;
import static io.headwater.core.testing.SparkplugMessage.session;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.auth.Principal;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.queue.Change;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.testing.SparkplugMessage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparkplugTest {
  private static final String ROUTE =
      "{match: 'spBv1.0/#', table: main.iot.rows, format: sparkplug,"
          + " drop: [group_id, node_id, device_id, message_type, time, .datatype]}";
  private static final byte[] DATA = payload(alias(1).number(10, 0xFFFF_FFFBL));
  private static final String LEVEL = "{'name':'level','value':-5}";

  private final List<String> commands = new ArrayList<>();
  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
    restart();
  }

  @Test
  void readsEveryKindOfValue() throws Exception {
    SparkplugMessage row =
        new SparkplugMessage()
            .message(1, new SparkplugMessage().number(1, 0xFFFF))
            .message(1, new SparkplugMessage().text(6, "x"));
    SparkplugMessage quality =
        new SparkplugMessage()
            .text(1, "Quality")
            .message(2, new SparkplugMessage().number(1, 3).number(3, 192));
    send(
        "NBIRTH/n",
        payload(
            metric("i8", 1).number(10, 255),
            metric("u32", 7).number(10, 0xFFFF_FFFFL),
            metric("i64", 4).number(11, -1),
            metric("u64", 8).number(11, -1),
            metric("f", 9)
                .single(12, 0.1f)
                .message(
                    9,
                    new SparkplugMessage()
                        .text(1, "opc")
                        .message(2, new SparkplugMessage().message(9, quality))),
            metric("b", 11).number(14, 1).number(5, 1),
            metric("s", 12).text(15, "é"),
            metric("none", 3).number(7, 1).number(10, 0),
            metric("bytes", 17).text(16, "abc"),
            metric("set", 16)
                .message(
                    17,
                    new SparkplugMessage()
                        .text(2, "a")
                        .text(2, "b")
                        .number(3, 2)
                        .number(3, 12)
                        .message(4, row)),
            metric("Motor", 19)
                .message(18, new SparkplugMessage().number(5, 1).message(2, metric("rpm", 3))),
            metric("m1", 19)
                .message(18, new SparkplugMessage().message(2, metric("rpm", 3).number(10, 9)))));

    assertThat(fixture.rows())
        .containsExactly(
            "{'name':'i8','value':-1}",
            "{'name':'u32','value':4294967295}",
            "{'name':'i64','value':-1}",
            "{'name':'u64','value':18446744073709551615}",
            "{'name':'f','value':0.1,'properties':{'opc':{'Quality':192}}}",
            "{'name':'b','bool_value':true,'is_historical':true}",
            "{'name':'s','string_value':'é'}",
            "{'name':'none'}",
            "{'name':'bytes','data_value':'YWJj'}",
            "{'name':'set','dataset_value':[{'a':-1,'b':'x'}]}",
            "{'name':'Motor','dataset_value':[{'name':'rpm','datatype':'Int32'}]}",
            "{'name':'m1/rpm','value':9}");
  }

  @Test
  void aliasesOutliveOurRestartAndALateWillButNotTheirNode() throws Exception {
    send("NBIRTH/n", payload(session(4)));
    send("DBIRTH/n/d", payload(level("level")));
    restart();
    send("NDEATH/n", payload(session(3)));
    send("DDATA/n/d", DATA);
    assertThat(fixture.rows()).endsWith(LEVEL);

    send("NDEATH/n", payload(session(4)));
    QueuedRecord death = fixture.records().get(4);
    assertThat(death.payload())
        .asString(UTF_8)
        .contains(":" + death.envelope().receipt().wallMicros());
    restart();
    assertThat(RouteFixture.reason(send("DDATA/n/d", DATA)))
        .contains("what the alias 1 stands for");
  }

  @Test
  void anUnknownAliasAsksOnceForARebirthAndIsDecodedAfterIt() throws Exception {
    send("DDATA/n/d", DATA);
    send("DDATA/n/d", DATA);
    assertThat(commands).containsExactly("spBv1.0/g/NCMD/n");
    DeadLetter letter = fixture.store.deadLetters().get(0);
    assertThatThrownBy(() -> fixture.replay(letter)).isInstanceOf(Refusal.class);

    for (int rebirths = 0; rebirths < 2; rebirths++) {
      send("NBIRTH/n", payload(session(4)));
      send("DBIRTH/n/d", payload(level("level")));
    }
    assertThat(fixture.ingest.formatRevision()).isEqualTo(1);
    restart();
    fixture.replay(letter);
    assertThat(fixture.rows()).hasSize(5).endsWith(LEVEL);
  }

  @ParameterizedTest
  @ValueSource(strings = {"death", "new session", "restart", "renumbered"})
  void aBirthThatMayHaveRenumberedNamesNoEarlierMessage(String between) throws Exception {
    send("NBIRTH/n", payload(session(4), metric("old", 3).number(2, 2)));
    send("NDATA/n", DATA);
    if (between.equals("death")) {
      send("NDEATH/n", payload(session(4)));
    } else if (between.equals("restart")) {
      restart();
    }
    SparkplugMessage second = metric(between.equals("renumbered") ? "new" : "old", 3).number(2, 2);
    send(
        "NBIRTH/n",
        payload(session(between.equals("new session") ? 5 : 4), level("level"), second));

    assertThatThrownBy(() -> fixture.replay(fixture.store.deadLetters().get(0)))
        .hasMessageContaining("no Sparkplug birth that holds");
    assertThat(send("NDATA/n", DATA)).isEqualTo(new Verdict.Accepted(1));
  }

  @Test
  void neverGuessesWithAnOutdatedOrMissingBirth() {
    send("DBIRTH/n/d", payload(level("level")));
    send("NBIRTH/n", payload(level("level")));
    assertThat(send("DDATA/n/d", DATA)).isInstanceOf(Verdict.DeadLettered.class);
    assertThat(RouteFixture.reason(send("NBIRTH/n", payload(level("a"), level("b")))))
        .contains("two metrics");
    assertThat(send("NDATA/n", DATA)).isInstanceOf(Verdict.DeadLettered.class);
    assertThat(
            RouteFixture.reason(
                send("NDATA/n", payload(new SparkplugMessage().text(1, "t").number(10, 251)))))
        .contains("whether the metric 't' has a sign");
  }

  @Test
  void twoSitesWithTheSameNamesKeepTheirOwnAliasesAndBrokers() throws Exception {
    List<String> north = new ArrayList<>();
    BirthRegistry.in(fixture.ingest::stateOf)
        .sendCommandsWith("north", (topic, payload) -> north.add(topic));
    sendAs("south", "NBIRTH/n", payload(level("flow")));
    assertThat(sendAs("north", "NDATA/n", DATA)).isInstanceOf(Verdict.DeadLettered.class);
    sendAs("north", "NBIRTH/n", payload(level("level")));
    sendAs("south", "NDATA/n", DATA);
    fixture.replay(fixture.store.deadLetters().get(0));

    assertThat(fixture.rows()).endsWith("{'name':'flow','value':-5}", LEVEL);
    assertThat(north).containsExactly("spBv1.0/g/NCMD/n");
    assertThat(commands).isEmpty();
  }

  @Test
  void aBirthThatWasStoredWithNoClientHoldsForAny() throws Exception {
    send("NBIRTH/n", payload(level("level")));
    byte[] stored = fixture.store.queue().state("sparkplug").values().iterator().next();
    fixture
        .store
        .queue()
        .write(List.of(new Change.SetState("sparkplug", "spBv1.0/g/NCMD/old/", stored)))
        .join();
    restart();
    sendAs("north", "NDATA/old", DATA);
    assertThat(fixture.rows()).endsWith(LEVEL);
  }

  @Test
  void forgetsTheQuietestNodePastItsBound() throws IOException {
    SparkplugMessage[] metrics = new SparkplugMessage[1000];
    Arrays.setAll(metrics, i -> metric("m".repeat(900) + i, 3).number(2, i));
    for (int node = 0; node < 6; node++) {
      send("NBIRTH/n" + node, payload(metrics));
      send("NDATA/n0", DATA);
    }
    assertThat(fixture.store.queue().state("sparkplug")).hasSize(5);
    assertThat(send("NDATA/n0", DATA)).isEqualTo(new Verdict.Accepted(1));
    assertThat(send("NDATA/n1", DATA)).isInstanceOf(Verdict.DeadLettered.class);
  }

  @Test
  void aValueOfTheWrongWireTypeIsSkippedUnlessItIsItsFieldsLast() throws Exception {
    ProtoWriter metric = new ProtoWriter().text(1, "level").varint(4, 3).text(10, "x");
    ProtoWriter wrong = new ProtoWriter().message(2, metric);
    ProtoWriter mended = new ProtoWriter().varint(2, 0).message(2, metric.varint(10, -5));

    assertThat(RouteFixture.reason(send("NBIRTH/n", wrong.toByteArray())))
        .contains("field 10 has the wrong wire type");
    send("NBIRTH/n", mended.toByteArray());
    assertThat(fixture.rows()).containsExactly(LEVEL);
  }

  @Test
  void ignoresStateAndCommandsAndRecordsADevicesDeath() {
    assertThat(fixture.send("spBv1.0/STATE/scada", "{}")).isInstanceOf(Verdict.Ignored.class);
    assertThat(send("DCMD/n/d", DATA)).isInstanceOf(Verdict.Ignored.class);
    assertThat(RouteFixture.reason(send("NDATA/n/d", DATA)))
        .contains("is not of the form spBv1.0/");
    assertThat(RouteFixture.reason(fixture.send("spBv1.0/g/NDATA/n", "{\"a\":1}")))
        .contains("not Sparkplug B");
    send("DDEATH/n/d", payload());
    assertThat(fixture.store.payloads(RouteFixture.TABLE))
        .containsExactly(
            RouteFixture.json(
                "{'group_id':'g','node_id':'n','device_id':'d','message_type':'DDEATH','time':1772608500000000}"));
  }

  private static SparkplugMessage level(String name) {
    return metric(name, 3).number(2, 1).number(10, 0);
  }

  private Verdict send(String topic, byte[] payload) {
    return fixture.send("spBv1.0/g/" + topic, payload);
  }

  private Verdict sendAs(String client, String topic, byte[] payload) {
    Intake intake =
        fixture.ingest.begin(RouteFixture.SENDER, Principal.internal(client, List.of("*")));
    Verdict verdict = intake.add(new Message("spBv1.0/g/" + topic, null, List.of(), payload));
    intake.commit().join();
    return verdict;
  }

  private void restart() throws Exception {
    fixture.store.restart();
    fixture.routes(ROUTE);
    BirthRegistry.in(fixture.ingest::stateOf)
        .sendCommandsWith((topic, payload) -> commands.add(topic));
  }
}
