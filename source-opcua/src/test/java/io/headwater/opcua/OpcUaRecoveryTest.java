package io.headwater.opcua;

import static io.headwater.core.testing.TestGateway.eventually;
import static io.headwater.opcua.SourceRig.PLAIN;
import static io.headwater.opcua.SourceRig.nodes;
import static io.headwater.opcua.testing.OpcUaServer.node;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.Intake;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.status.ConnectorStatus.State;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.status.SourceStatus.PointFailure;
import io.headwater.core.testing.CountingProxy;
import io.headwater.core.testing.TestQueue;
import io.headwater.core.watch.Omission;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Each change is stored once, whatever breaks, for as long as the server has it. */
class OpcUaRecoveryTest extends SourceFixture {
  @Override
  TestQueue newQueue() throws IOException {
    return new QueueFixture(directory.resolve("queue"));
  }

  @Test
  void acknowledgesAMessageOnlyAfterItsSync() throws Exception {
    startOn("sync", server.url(), PLAIN);
    eventually().until(() -> server.number("unacknowledged().length") == 0);

    rig.store().gate().hold();
    server.run("set('sync', 1)");
    rig.store().gate().awaitHeld();
    // The next change stays on the server too, for some cycles in which no request comes.
    server.run("set('sync', 2)");
    eventually().until(() -> server.number("subscriptions()[0].currentLifetimeCount") > 3);
    assertThat(server.number("unacknowledged().length")).isEqualTo(1);

    rig.store().gate().release();
    rig.awaitValue("sync", 2);
    eventually().until(() -> server.number("unacknowledged().length") == 0);
  }

  @Test
  void resumesItsSessionAfterACrashBeforeTheSync() throws Exception {
    // With no security and no user, the server gives the subscription to no other session.
    OpcUaSourceConfig config = startOn("crash", server.url(), PLAIN);
    crashWhileStoring("crash");

    rig.start(config);

    assertCountsTo("crash", 20);
    assertThat(server.number("sessions().length")).isEqualTo(1);
  }

  @Test
  void transfersItsSubscriptionIfTheSessionHasEnded() throws Exception {
    rig.trust(server.url());
    OpcUaSourceConfig config = startOn("transfer", server.url(), "security: sign_and_encrypt");
    crashWhileStoring("transfer");
    server.run("await endSessions(false)");

    rig.start(config);

    assertCountsTo("transfer", 20);
    assertThat(server.number("subscriptions()[0].subscriptionDiagnostics.transferRequestCount"))
        .isEqualTo(1);
  }

  @Test
  void storesNothingTwiceAfterACrashBetweenTheSyncAndTheAck() throws Exception {
    OpcUaSourceConfig config = startOn("synced", server.url(), PLAIN);
    rig.store().gate().hold();
    server.run("count('synced', 1, 5)");
    rig.store().gate().awaitHeld();
    rig.stopSource();
    rig.reopen();
    assertThat(rig.values("synced")).contains("5");
    assertThat(server.number("unacknowledged().length")).isEqualTo(1);

    rig.start(config);
    server.run("count('synced', 6, 8)");

    assertCountsTo("synced", 8);
    eventually().until(() -> server.number("unacknowledged().length") == 0);
  }

  @Test
  void storesNothingTwiceIfAFailedSyncReachedTheDisk() throws Exception {
    startOn("doubt", server.url(), PLAIN);
    rig.store().gate().failAfterWriting();
    server.run("count('doubt', 1, 5)");
    rig.awaitState(State.BLOCKED);

    rig.store().gate().release();
    rig.store().awaitWritable();
    server.run("count('doubt', 6, 8)");

    assertCountsTo("doubt", 8);
    assertThat(rig.awaitStatus(status -> status.stored() >= 9).stored()).isEqualTo(9);
  }

  @Test
  void losesNothingOnABrokenOrSilentLink() throws Exception {
    URI target = URI.create(server.url().replace("opc.tcp", "http"));
    try (CountingProxy link = new CountingProxy(target)) {
      String url = "opc.tcp://127.0.0.1:" + link.relay(target).getPort();
      startOn("link", url, PLAIN, "timeout: 500ms");
      link.reset();
      server.run("count('link', 1, 5)");
      rig.awaitValue("link", 5);

      link.stall();
      server.run("count('link', 6, 10)");
      rig.awaitStatus(status -> status.lastError().contains("did not answer in time"));
      link.resume();
      server.run("count('link', 11, 15)");

      assertCountsTo("link", 15);
    }
  }

  @Test
  void fetchesAMessageThatIsMissingFromTheSequence() throws Exception {
    startOn("skipped", server.url(), PLAIN);
    eventually().until(() -> server.number("waitingRequests()") == 1);

    // The server takes one message for sent, and answers the request with the next.
    server.run("swallowNextMessage(), set('skipped', 1)");
    eventually().until(() -> server.number("unacknowledged().length") == 1);
    server.run("set('skipped', 2)");

    assertCountsTo("skipped", 2);
  }

  @Test
  void countsAGapForMessagesThatTheServerHasDiscarded() throws Exception {
    OpcUaSourceConfig config = startOn("gap", server.url(), PLAIN);
    crashWhileStoring("gap");
    server.run("subscriptions()[0]._sent_notification_messages.length = 0");

    rig.start(config);

    rig.awaitValue("gap", 20);
    assertThat(rig.values("gap")).hasSize(11).startsWith("0", "11");
    assertThat(rig.status().gaps()).isEqualTo(1);
  }

  @Test
  void leavesAnotherClientsSubscriptionOfTheSameIdAlone() throws Exception {
    rig.trust(server.url());
    OpcUaSourceConfig config = startOn("foreign", server.url(), "security: sign");
    rig.stopSource();
    // As far as the source can tell, the server has restarted, and the subscription is not its own.
    server.run("await endSessions(false), server.engine._serverStatus.startTime = new Date()");

    rig.start(config);

    rig.awaitStatus(status -> status.gaps() == 1);
    eventually().until(() -> rig.omitted(Omission.DUPLICATE) == 1);
    assertThat(rig.values("foreign")).containsExactly("0");
    assertThat(server.number("subscriptions()[0].subscriptionDiagnostics.transferRequestCount"))
        .isZero();
  }

  @Test
  void replacesASubscriptionWithItemsThatACrashLeftUnrecorded() throws Exception {
    startOn("known", server.url(), PLAIN);
    server.run("add('unrecorded', 0)");
    rig.stopSource();
    Map<String, byte[]> before = rig.ingest().state("opcua/line1");
    OpcUaSourceConfig both = rig.config(server.url(), PLAIN, nodes("known", "unrecorded"));
    rig.start(both);
    rig.awaitValue("unrecorded", 0);
    rig.stopSource();
    Intake undo = rig.ingest().begin(new Sender(Protocol.HTTP, "test"));
    rig.ingest().state("opcua/line1").keySet().stream()
        .filter(key -> !before.containsKey(key))
        .forEach(key -> undo.setState("opcua/line1", key, null));
    undo.commit().join();

    rig.start(both);
    server.run("set('unrecorded', 1)");

    rig.awaitStatus(status -> status.gaps() == 1);
    server.run("set('known', 1)");
    rig.awaitValue("known", 1);
    rig.awaitValue("unrecorded", 1);
    assertThat(server.run("subscriptions().map(one => one.monitoredItemCount)")).isEqualTo("[2]");
  }

  @Test
  void aReloadChangesTheNodesAndCostsTheOthersNothing() throws Exception {
    server.run("add('stays', 0), add('goes', 0), add('comes', 0)");
    rig.start(rig.config(server.url(), PLAIN, nodes("stays", "goes")));
    rig.awaitValue("stays", 0);
    rig.awaitValue("goes", 0);
    rig.stopSource();
    server.run("count('stays', 1, 3)");

    rig.start(rig.config(server.url(), PLAIN, nodes("stays", "comes")));
    rig.awaitValue("comes", 0);
    server.run("set('goes', 1), set('stays', 4)");

    assertCountsTo("stays", 4);
    assertThat(rig.values("goes")).containsExactly("0");
    assertThat(server.run("subscriptions().map(one => one.monitoredItemCount)")).isEqualTo("[2]");
  }

  @Test
  void scenarios8And9ARestartMovesTheNamespaceAndLosesANodeThatIsThenRetried() throws Exception {
    server.run("add('kept', 1), add('lost', 1)");
    rig.start(rig.config(server.url(), PLAIN, "timeout: 1s", nodes("kept", "lost")));
    rig.awaitValue("kept", 1);
    rig.awaitValue("lost", 1);
    int index = server.number("plant.index");

    server.run("await stop()");
    rig.awaitState(State.DISCONNECTED);
    // Another namespace takes the old index, and has a node with the same identifier.
    server.run(
        """
        await start({before: ['urn:other']}), add('kept', 2),
        space.getNamespace('urn:other').addVariable({nodeId: 's=kept', browseName: 'kept',
          dataType: 'Double', value: typed('Double', 666)}), await listen()
        """);
    rig.clock.skip(Duration.ofSeconds(30));

    assertThat(server.number("space.getNamespaceIndex('urn:other')")).isEqualTo(index);
    rig.awaitValue("kept", 2);
    SourceStatus degraded = rig.awaitState(State.DEGRADED);
    assertThat(degraded.failures()).containsExactly(new PointFailure("lost", "BadNodeIdUnknown"));
    assertThat(degraded.gaps()).isEqualTo(1);
    server.run("add('lost', 3)");
    rig.clock.skip(Duration.ofMinutes(1));
    server.run("set('kept', 3)");
    rig.awaitValue("lost", 3);
    rig.awaitState(State.CONNECTED);
    assertThat(rig.values("lost")).containsExactly("1", "BadNodeIdUnknown", "3");
    assertThat(rig.values("kept")).containsExactly("1", "2", "3");
    assertThat(rig.rows("kept").get(1).getString("node_id")).isEqualTo(node("kept"));
  }

  @Test
  void storesThePresentValueOnceIfTheServerRepeatsItAfterABacklog() throws Exception {
    OpcUaSourceConfig config = startOn("backlog", server.url(), PLAIN);
    rig.store().gate().fail();
    server.run("subscriptions()[0].maxNotificationsPerPublish = 1, count('backlog', 1, 5)");
    rig.awaitState(State.BLOCKED);
    rig.stopSource();
    rig.reopen();

    rig.start(config);

    eventually().until(() -> rig.omitted(Omission.DUPLICATE) == 1);
    assertCountsTo("backlog", 5);
  }

  @Test
  void recoversAcrossTheWrapOfTheMessagesNumbers() throws Exception {
    OpcUaSourceConfig config = startOn("wrap", server.url(), PLAIN);
    server.run("numberFrom(0xffffffff), set('wrap', 1)");
    rig.awaitValue("wrap", 1);
    rig.store().gate().fail();
    server.run("set('wrap', 2)");
    rig.awaitState(State.BLOCKED);
    rig.stopSource();
    rig.reopen();
    assertThat(server.run("unacknowledged()")).isEqualTo("[1]");
    server.run("set('wrap', 3)");

    rig.start(config);

    assertCountsTo("wrap", 3);
    eventually().until(() -> server.number("unacknowledged().length") == 0);
  }

  @Test
  void givesUpASubscriptionThatBreaksTenConnectionsInARow() throws Exception {
    OpcUaSourceConfig config = startOn("broken", server.url(), PLAIN);
    rig.stopSource();
    server.run(
        """
        globalThis.tries = 0, set('broken', 1),
        void (subscriptions()[0].getMessageForSequenceNumber = () => {
          tries++; sessions()[0].channel.abruptlyInterrupt(); })
        """);
    rig.clock.skipEachWait();

    rig.start(config);

    rig.awaitValue("broken", 1);
    assertThat(server.number("tries")).isEqualTo(10);
    assertThat(rig.status().gaps()).isEqualTo(1);
    assertThat(server.run("[sessions().length, subscriptions().length]")).isEqualTo("[1,1]");
  }

  @Test
  void followsASubtreeThatChangesWhileItIsConnected() throws Exception {
    server.run("add('Grows.old', 0), add('Grows.stays', 0)");
    rig.start(rig.config(server.url(), PLAIN, "subtrees: {g: \"" + node("Grows") + "\"}"));
    rig.awaitValue("g.old", 0);
    server.run("add('Grows.new', 1), set('Grows.stays', 1)");
    rig.awaitValue("g.stays", 1);
    server.run("remove('Grows.old')");
    rig.awaitState(State.DEGRADED);
    assertThat(rig.values("g.new")).isEmpty();

    rig.clock.skip(Duration.ofMinutes(10));
    server.run("set('Grows.stays', 2)");

    rig.awaitValue("g.new", 1);
    rig.awaitState(State.CONNECTED);
    assertCountsTo("g.stays", 2);
  }

  @Test
  void watchesANodeAgainThatWasDeletedAndMadeAnew() throws Exception {
    startOn("remade", server.url(), PLAIN, "timeout: 500ms");

    server.run("remove('remade')");
    rig.awaitState(State.DEGRADED);
    server.run("add('remade', 1)");
    rig.clock.skip(Duration.ofMinutes(1));

    rig.awaitValue("remade", 1);
    assertThat(rig.values("remade").get(1)).startsWith("BadNodeId");
    rig.awaitState(State.CONNECTED);
  }

  private OpcUaSourceConfig startOn(String name, String url, String... keys) throws Exception {
    server.run("add('" + name + "', 0)");
    OpcUaSourceConfig config = rig.config(url, String.join("\n    ", keys), nodes(name));
    rig.start(config);
    rig.awaitValue(name, 0);
    return config;
  }

  /** The source has received 1 to 10 and has not stored them. The server queues 11 to 20. */
  private void crashWhileStoring(String name) throws Exception {
    rig.store().gate().fail();
    server.run("count('" + name + "', 1, 10)");
    rig.awaitState(State.BLOCKED);
    rig.stopSource();
    rig.reopen();
    assertThat(rig.values(name)).containsExactly("0");
    server.run("count('" + name + "', 11, 20)");
  }

  private void assertCountsTo(String name, int last) {
    rig.awaitValue(name, last);
    assertThat(rig.values(name))
        .isEqualTo(IntStream.rangeClosed(0, last).mapToObj(Integer::toString).toList());
    assertThat(rig.status().gaps()).isZero();
  }
}
