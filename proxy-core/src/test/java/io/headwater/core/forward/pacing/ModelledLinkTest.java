package io.headwater.core.forward.pacing;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.DestinationTraits;
import io.headwater.core.forward.pacing.ModelledSite.Outcome;
import io.headwater.core.text.Sizes;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The forwarder's pacing, on modelled links in simulated time. */
class ModelledLinkTest {
  private static final long KBIT = 1000;
  private static final long MBIT = 1000 * KBIT;

  @ParameterizedTest
  @CsvSource({
    // kbit/s, round trip, tables, a queue for each connection, all tables served within seconds
    "32, 20, 1, false, 5",
    "32, 20, 20, false, 330",
    "32, 1200, 20, false, 330",
    "32, 20, 20, true, 330",
    "32, 1200, 100, false, 1700",
    "1000, 20, 100, true, 110",
    "1000, 1200, 1, false, 15",
    "1000, 1200, 20, false, 120",
    "1000, 1200, 20, true, 120",
    "100000, 20, 20, true, 10",
    "100000, 1200, 20, false, 45",
    "100000, 1200, 100, false, 45"
  })
  void aBacklogFillsTheLink(long kbits, int millis, int tables, boolean isFair, int servedWithin) {
    ModelledSite site = ModelledSite.json(kbits * KBIT, millis, tables).withBacklog().start();
    site.link.isFair = isFair;
    assertThat(site.run(30).timeouts()).isZero();
    Outcome outcome = assertFull(site.run(Math.max(90, servedWithin)));
    assertThat(outcome.longestWait()).isLessThan(servedWithin);
    assertThat(outcome.longestQueue()).isLessThan(15);
  }

  @ParameterizedTest
  @CsvSource({"true, 2, 20", "false, 21, 100"})
  void fewMeteredStreamsOpenAtOnce(boolean isMetered, int least, int most) {
    ModelledSite site = ModelledSite.json(100 * MBIT, 20, 100).withBacklog();
    site.isMetered = isMetered;
    site.start().run(5);
    site.cloud.endStreams(Problem.ROTATED);
    site.run(5);
    assertThat(site.cloud.mostOpensAtOnce).isBetween(least, most);
  }

  @Test
  void theWindowGrowsWhileAnOpenHangs() {
    ModelledSite site = ModelledSite.json(100 * MBIT, 1200, 2).withBacklog().start();
    site.cloud.tablesThatNeverOpen.add(site.tables.get(0));
    site.run(30);
    assertThat(site.run(3).share()).isGreaterThan(0.7);
  }

  @Test
  void streamsOpenAheadWhileShortBacklogsRunOut() {
    ModelledSite site = ModelledSite.json(64 * KBIT, 1200, 20);
    site.tables.forEach(table -> site.queue.append(table, 100));
    assertThat(site.start().run(30).timeouts()).isZero();
    assertFull(site.run(90));
  }

  @ParameterizedTest
  @CsvSource({"64, 1200, false", "256, 20, true"})
  void compressedBatchesAreLargeEnoughToFillIt(long kbits, int millis, boolean isFair) {
    ModelledSite site = ModelledSite.compressed(kbits * KBIT, millis, 20).withBacklog().start();
    site.link.isFair = isFair;
    assertThat(site.run(30).timeouts()).isZero();
    assertFull(site.run(90));
  }

  @Test
  void compressedBatchesOverlapWhileAnOpenHangs() {
    ModelledSite site = ModelledSite.compressed(32 * KBIT, 1200, 2).withBacklog().start();
    site.cloud.tablesThatNeverOpen.add(site.tables.get(0));
    site.run(15);
    assertThat(site.run(120).share()).isGreaterThan(0.75);
  }

  @Test
  void rowsThatAreHeldCompressedCountAtThatSize() {
    ModelledSite site = ModelledSite.compressed(256 * KBIT, 1200, 1).withBacklog();
    site.memoryBytes = 500_000;
    site.start().run(30);
    assertFull(site.run(30));
  }

  @Test
  void aShortTimeoutDoesNotCutAFewCompressedRowsIntoSeveralBatches() {
    ModelledSite site = ModelledSite.compressed(MBIT, 20, 1);
    site.queue.append(site.tables.get(0), 20);
    site.start(Duration.ofSeconds(2)).run(2);
    assertThat(site.cloud.batches).isOne();
  }

  @ParameterizedTest
  @CsvSource({"2, 1920, 20", "6, 320, 120", "6, 640, 120", "10, 384, 200"})
  void theSizesFollowTheTimeouts(int timeout, long kbits, int millis) {
    ModelledSite site = ModelledSite.json(kbits * KBIT, millis, 20).withBacklog();
    assertThat(site.start(Duration.ofSeconds(timeout)).run(timeout).timeouts()).isZero();
    assertThat(assertFull(site.run(8 * timeout)).longestQueue()).isLessThan(timeout / 4.0);
  }

  @ParameterizedTest
  @CsvSource({
    // ack and connect timeouts, kbit/s, round trip, ack delay, seconds
    "6, 3, 320, 120, 150, 35",
    "6, 30, 320, 120, 150, 40",
    "6, 30, 640, 0, 0, 25",
    "2, 1, 960, 40, 150, 20",
    "2, 30, 960, 40, 150, 20"
  })
  void withShortTimeoutsItIsFullFromTheStartAndServesEveryTable(
      int ack, int connect, long kbits, int millis, int ackMillis, int seconds) {
    ModelledSite site = ModelledSite.json(kbits * KBIT, millis, 20).withBacklog();
    site.cloud.ackDelay = Duration.ofMillis(ackMillis);
    assertFull(site.start(Duration.ofSeconds(ack), Duration.ofSeconds(connect)).run(seconds));
    assertThat(site.cloud.lastAckNanos).hasSize(20);
  }

  @Test
  void unevenAcksDoNotShrinkTheWindowOfAVeryShortTimeout() {
    ModelledSite site = ModelledSite.json(MBIT, 0, 1).withBacklog();
    Random random = new Random(1);
    site.cloud.ackJitter = () -> Duration.ofMillis(random.nextInt(120));
    site.cloud.ackDelay = Duration.ZERO;
    site.start(Duration.ofMillis(400)).run(3);
    assertThat(site.run(10).share()).isGreaterThan(0.6);
  }

  @Test
  void aPolicersBurstCausesNoRepeats() {
    ModelledSite site = ModelledSite.json(64 * KBIT, 100, 1).withBacklog().start();
    site.link.burstBytes = 50_000;
    assertThat(assertFull(site.run(60)).longestQueue()).isLessThan(20);
  }

  @Test
  void aTrickleThatAPolicerLetsThroughAtOnceProvesNoLargeWindow() {
    ModelledSite site = ModelledSite.json(32 * KBIT, 20, 1).start();
    site.cloud.ackDelay = Duration.ZERO;
    site.link.burstBytes = 1_000_000;
    for (int second = 0; second < 100; second++) {
      site.queue.append(site.tables.get(0), 5);
      site.run(1);
    }
    site.link.burstBytes = 0;
    assertThat(assertFull(site.withBacklog().run(60)).longestQueue()).isLessThan(10);
  }

  @Test
  void aSpeedIsForgottenInAQuietSpell() {
    ModelledSite site = ModelledSite.json(MBIT, 100, 1).start();
    site.queue.append(site.tables.get(0), 2000);
    site.run(125);
    site.link.bitsASecond = 32 * KBIT;
    assertThat(assertFull(site.withBacklog().run(60)).longestQueue()).isLessThan(10);
  }

  @Test
  void batchesThatWaitBehindOthersOnALinkThatHasSlowedDoNotTimeOut() {
    ModelledSite site = ModelledSite.json(10 * MBIT, 100, 20).withBacklog().start();
    site.run(30);
    site.link.bitsASecond = 64 * KBIT;
    assertFull(site.run(240));
    assertThat(assertFull(site.run(60)).longestQueue()).isLessThan(10);
    site.link.bitsASecond = 10 * MBIT;
    assertFull(site.run(20));
  }

  /** What the SDK has been given goes on using the link: a second of it at the earlier speed. */
  @ParameterizedTest
  @CsvSource({"false", "true"})
  void aThousandfoldDropCostsOneWindow(boolean isFair) {
    ModelledSite site = ModelledSite.json(32 * MBIT, 100, 3).withBacklog().start();
    site.link.isFair = isFair;
    site.run(10);
    site.link.bitsASecond = 32 * KBIT;
    assertThat(site.run(isFair ? 2600 : 1500).longestQueue()).isLessThan(1300);
    assertFull(site.run(120));
  }

  @Test
  void aServerThatSlowsGetsALargerWindowUntilItRecovers() {
    ModelledSite site = ModelledSite.json(MBIT, 100, 3).withBacklog().start();
    site.run(10);
    site.cloud.ackDelay = Duration.ofSeconds(8);
    assertThat(site.run(140).timeouts()).isZero();
    assertFull(site.run(40));
    site.cloud.ackDelay = Duration.ofMillis(150);
    site.run(240);
    assertThat(assertFull(site.run(30)).longestQueue()).isLessThan(4);
  }

  @ParameterizedTest
  @CsvSource({"64, 3, 30", "64, 20, 30", "10000, 3, 0"})
  void tablesThatStallHoldUpNoOthers(long kbits, int tables, int secondsToNotice) {
    ModelledSite site = ModelledSite.json(kbits * KBIT, 100, tables).withBacklog().start();
    site.run(30);
    site.cloud.stalledTables.addAll(site.tables.subList(0, 2));
    site.run(secondsToNotice);
    assertThat(site.run(30).share()).isGreaterThan(0.7);
    Outcome later = site.run(200);
    assertThat(later.share()).isGreaterThan(0.75);
    assertThat(later.timeouts()).isPositive();
  }

  @Test
  void aTableGetsThroughWhenAStalledOneHoldsTheWholeWindow() {
    ModelledSite site = ModelledSite.json(MBIT, 100, 2).start();
    site.queue.append(site.tables.get(0), 1_000_000);
    site.cloud.stalledTables.add(site.tables.get(0));
    site.run(2);
    site.withBacklog().run(15);
    assertFull(site.run(20));
  }

  @Test
  void theFailuresOfOneTableDoNotStartTheOthersAnew() {
    ModelledSite site = ModelledSite.json(10 * MBIT, 600, 3).withBacklog().start();
    site.cloud.unreachableTables.add(site.tables.get(0));
    site.cloud.stalledTables.add(site.tables.get(1));
    site.run(50);
    Outcome outcome = site.run(25);
    assertThat(outcome.timeouts()).isOne();
    assertThat(outcome.share()).isGreaterThan(0.85);
  }

  @Test
  void opensThatHangHoldUpNoOthers() {
    ModelledSite site = ModelledSite.json(256 * KBIT, 100, 6).withBacklog().start();
    site.cloud.tablesThatNeverOpen.addAll(site.tables.subList(0, 4));
    site.run(50);
    assertThat(site.cloud.lastAckNanos).hasSize(2);
    assertThat(site.run(120).share()).isGreaterThan(0.7);
  }

  @ParameterizedTest
  @CsvSource({"64", "10000"})
  void aStallShorterThanTheTimeoutCostsNothing(long kbits) {
    ModelledSite site = ModelledSite.json(kbits * KBIT, 600, 5).withBacklog().start();
    site.run(60);
    site.link.bitsASecond = 0;
    assertThat(site.run(40).timeouts()).isZero();
    site.link.bitsASecond = kbits * KBIT;
    assertThat(assertFull(site.run(60)).longestQueue()).isLessThan(10);
  }

  @ParameterizedTest
  @CsvSource({"true", "false"})
  void aLinkThatWasLostMayComeBackSlow(boolean isReset) {
    ModelledSite site = ModelledSite.json(MBIT, 100, 2).withBacklog().start();
    site.run(10);
    if (isReset) {
      site.cloud.endStreams(Problem.UNREACHABLE);
    } else {
      site.link.bitsASecond = 0;
      site.run(62);
      site.link.cancelAll();
    }
    site.link.bitsASecond = 32 * KBIT;
    site.run(1);
    assertThat(site.run(60).longestQueue()).isLessThan(10);
  }

  @Test
  void aRotationKeepsTheSpeed() {
    ModelledSite site = ModelledSite.json(10 * MBIT, 600, 1).withBacklog().start();
    site.run(60);
    site.cloud.endStreams(Problem.ROTATED);
    site.run(6);
    assertThat(site.run(3).share()).isGreaterThan(0.7);
  }

  @Test
  void aDestinationOnThisMachineGetsLargeBatchesFromTheStart() {
    ModelledSite site = ModelledSite.json(MBIT, 0, 1);
    site.cloud.traits =
        new DestinationTraits(Sizes.MB, false, /* isOverUplink= */ false, /* timeColumn= */ null);
    site.link.burstBytes = 1e9;
    site.queue.append(site.tables.get(0), 5000);
    site.start().run(1);
    assertThat(site.cloud.newBytes).isEqualTo(5000 * 400);
    assertThat(site.cloud.batches).isEqualTo(4);
  }

  private static Outcome assertFull(Outcome outcome) {
    assertThat(outcome.share()).as("%s", outcome).isGreaterThan(0.7);
    assertThat(outcome.repeats()).as("%s", outcome).isZero();
    assertThat(outcome.timeouts()).as("%s", outcome).isZero();
    return outcome;
  }
}
