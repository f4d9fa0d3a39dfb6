package io.headwater.opcua;

import static io.headwater.core.testing.TestGateway.eventually;
import static io.headwater.opcua.SourceRig.PLAIN;
import static io.headwater.opcua.SourceRig.nodes;
import static io.headwater.opcua.testing.OpcUaServer.node;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.MachineClock;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.limits.Limits;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.status.ConnectorStatus.State;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.status.SourceStatus.PointFailure;
import io.headwater.core.testing.MemoryFixture;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The server's limits, and ours. */
class OpcUaLimitsTest extends SourceFixture {

  @Test
  void scenario12SplitsRequestsAndSubscriptionsAsTheServerLimitsThem() throws Exception {
    addMany("Many", 60);
    server.run(
        """
        Object.assign(capabilities().operationLimits,
          {maxNodesPerRead: 4, maxNodesPerBrowse: 2, maxMonitoredItemsPerCall: 7}),
        capabilities().maxMonitoredItemsPerSubscription = 25
        """);
    OpcUaSourceConfig config = rig.config(server.url(), PLAIN, subtree("Many"));

    rig.start(config);

    rig.awaitStatus(status -> status.stored() == 60);
    assertThat(server.run("subscriptions().map(one => one.monitoredItemCount)"))
        .isEqualTo("[25,25,10]");
    assertThat(config.probe().summary()).startsWith("read 60 of 60 nodes");
    assertThat(server.number("requestsPastALimit")).isZero();

    rig.stopSource();
    server.run("[0, 30, 59].forEach(i => set(`Many.g${i % 6}.n${i}`, 1))");
    rig.start(config);
    assertThat(rig.awaitStatus(status -> status.stored() >= 3).gaps()).isZero();
    assertThat(rig.stored()).hasSize(63);
  }

  @Test
  void halvesARequestForALimitThatTheServerDoesNotState() throws Exception {
    addMany("Unstated", 20);
    server.run(
        """
        capabilities().operationLimits.maxMonitoredItemsPerCall = 3,
        space.findNode('i=11714').readValue = () => new ua.DataValue({value: typed('UInt32', 0)})
        """);
    try {
      rig.start(rig.config(server.url(), PLAIN, subtree("Unstated")));

      rig.awaitStatus(status -> status.stored() == 20);
      assertThat(server.number("requestsPastALimit")).isPositive();
    } finally {
      server.run("delete space.findNode('i=11714').readValue");
    }
  }

  @Test
  void namesTheNodesForWhichTheServerHasNoRoom() throws Exception {
    addMany("Crowded", 6);
    server.run("capabilities().maxMonitoredItems = 4");

    rig.start(rig.config(server.url(), PLAIN, subtree("Crowded")));

    assertThat(rig.awaitState(State.DEGRADED).failures())
        .extracting(PointFailure::error)
        .containsExactly("BadTooManyMonitoredItems", "BadTooManyMonitoredItems");
  }

  @Test
  void readsASubtreeUpToItsBoundAndSaysSo() throws Exception {
    server.run("Array.from({length: 520}, (_, i) => add(`Wide.n${i}`, 0)).length");

    rig.start(rig.config(server.url(), PLAIN, "max_nodes: 510", subtree("Wide")));

    SourceStatus status = rig.awaitStatus(now -> now.stored() >= 510);
    assertThat(status.state()).isEqualTo(State.DEGRADED);
    assertThat(status.advice()).contains("max_nodes");
    assertThat(server.number("subscriptions()[0].monitoredItemCount")).isEqualTo(510);
  }

  @Test
  void whileTheQueueIsFullTheServerHoldsWhatItCanAndTheRestIsCounted() throws Exception {
    server.run("add('full', 0)");
    rig.start(rig.config(server.url(), PLAIN, "queue_size: 5", nodes("full")));
    rig.awaitValue("full", 0);
    rig.store().fill();
    server.run("set('full', 1)");
    rig.awaitState(State.BLOCKED);

    server.run("count('full', 2, 20)");
    // These requests keep the subscription alive, however long the queue is full.
    String touches = "sessions()[0]._sessionDiagnostics.setPublishingModeCount.totalCount";
    eventually().until(() -> server.number(touches) >= 2);
    assertThat(server.number("unacknowledged().length")).isEqualTo(1);
    ((MemoryFixture) rig.store()).queue().setCapacity(Long.MAX_VALUE);

    rig.awaitValue("full", 20);
    assertThat(rig.values("full")).containsExactly("0", "1", "16", "17", "18", "19", "20");
    assertThat(rig.rows("full")).allMatch(row -> row.getString("status").equals("Good"));
    SourceStatus status = rig.awaitStatus(now -> now.overflows() == 1);
    assertThat(status.state()).isEqualTo(State.CONNECTED);
  }

  @Test
  void underDropNewAFullQueueCountsWhatItDrops() throws Exception {
    server.run("add('dropped', 0)");
    Ingest dropping =
        new Ingest(
            rig.store().queue(),
            rig.ingest().router(),
            Limits.DEFAULTS,
            WhenFull.DROP_NEW,
            MachineClock.system());
    rig.start(rig.config(server.url(), PLAIN, nodes("dropped")), dropping);
    rig.awaitValue("dropped", 0);

    rig.store().fill();
    server.run("count('dropped', 1, 3)");

    assertThat(rig.awaitStatus(status -> status.dropped() == 3).stored()).isEqualTo(1);
    eventually().until(() -> server.number("unacknowledged().length") == 0);
  }

  @Test
  void asksForSmallerMessagesWhileManyValuesAreLargeButNotForOne() throws Exception {
    server.run("add('Large.a', 0), add('Large.b', 0), add('Large.c', 0)");
    rig.start(rig.config(server.url(), PLAIN, subtree("Large")));
    rig.awaitStatus(status -> status.stored() == 3);
    String large = "set('Large.%s', typed('String', '%s'.repeat(1100000)))";
    String limit = "subscriptions()[0].maxNotificationsPerPublish";

    server.run(large.formatted("a", "x") + ", set('Large.b', 1), set('Large.c', 1)");
    rig.awaitStatus(status -> status.stored() == 6);
    eventually().until(() -> server.number("waitingRequests()") == 1);
    assertThat(server.number(limit)).isGreaterThan(100);

    server.run(large.formatted("a", "y") + ", " + large.formatted("b", "y"));
    eventually().until(() -> server.number(limit) == 1);
    server.run("count('Large.c', 2, 4)");
    rig.awaitValue("all.c", 4);
    assertThat(server.number(limit)).isEqualTo(1);

    rig.clock.skip(Duration.ofMinutes(1));
    server.run("count('Large.c', 5, 104)");
    rig.awaitValue("all.c", 104);
    assertThat(server.number(limit)).isGreaterThanOrEqualTo(32);
    server.run("remove('Large.a'), remove('Large.b')");
  }

  private void addMany(String folder, int count) {
    server.run(
        "Array.from({length: %d}, (_, i) => add(`%s.g${i %% 6}.n${i}`, 0)).length"
            .formatted(count, folder));
  }

  private static String subtree(String folder) {
    return "subtrees: {all: \"" + node(folder) + "\"}";
  }
}
