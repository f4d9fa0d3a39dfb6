package io.headwater.modbus;

import static io.headwater.modbus.point.Area.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.QueuedRecord;
import io.headwater.core.queue.WhenFull;
import io.headwater.core.status.ConnectorStatus.State;
import io.headwater.core.testing.Await;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A source keeps its period through faults of the device and of the queue, and counts its losses.
 */
@Tag("slow")
class RecoveryTest {
  private static final String POINT = "points: {a: {holding: 0}}";

  @RegisterExtension static final Plant PLANT = new Plant();

  @BeforeEach
  void setRegister() {
    PLANT.server.set(1, HOLDING, 0, 5);
  }

  @Test
  void aRestartedPlcIsReadAgain() throws Exception {
    PolledSource source = PLANT.source(Wire.TCP, POINT);
    source.poll();
    PLANT.server.stopTcp();
    for (int period = 0; period < 100; period++) {
      assertThat(source.poll()).isNull();
    }
    assertThat(source.status().state()).isEqualTo(State.DISCONNECTED);
    assertThat(source.status().lastError()).isEqualTo("cannot connect: Connection refused");
    PLANT.server.startTcp();

    assertThat(source.nextRecord()).isEqualTo("'a':5");
    assertThat(source.status().gaps()).isBetween(100L, 105L);
    assertThat(source.status().connections()).isEqualTo(2);
  }

  @Test
  void anUnpluggedAdapterIsOpenedAgain() throws Exception {
    PolledSource source = PLANT.source(Wire.RTU, POINT);
    source.poll();
    PLANT.server.unplug();
    assertThat(source.poll()).isNull();
    assertThat(source.status().lastError()).startsWith("the serial port failed");
    assertThat(source.poll()).isNull();
    assertThat(source.status().lastError()).startsWith("there is no serial port");
    PLANT.server.plugIn();

    assertThat(source.nextRecord()).isEqualTo("'a':5");
  }

  @Test
  void aUnitThatItsGatewayCannotReachIsTriedEverMoreRarelyUpToThirtyTimeouts() throws Exception {
    PLANT.server.refuse(1, 0, 11);
    PolledSource source = PLANT.source(Wire.TCP, "timeout: 10s, every: 10s, " + POINT);
    source.isLineShared = true;
    List<Integer> tried = new ArrayList<>();
    for (int period = 0; period < 100; period++) {
      source.poll();
      if (!PLANT.reads().isEmpty()) {
        tried.add(period);
      }
    }

    assertThat(tried).containsExactly(0, 1, 5, 13, 29, 59, 89);
    assertThat(source.status().gaps()).isEqualTo(100);
    assertThat(source.clock.elapsed()).as("between the others' polls").hasSeconds(995);
    PLANT.server.heal();
    assertThat(source.nextRecord()).isEqualTo("'a':5");
    assertThat(source.poll()).isEqualTo("'a':5");
  }

  @Test
  void pollsKeepTheirPeriodAndDoNotPileUpWhateverTheWallClockDoes() throws Exception {
    PolledSource source = PLANT.source(Wire.TCP, POINT);
    source.poll();
    source.clock.step(Duration.ofHours(-1));
    source.clock.advance(Duration.ofMillis(1300));
    source.poll();
    source.poll();
    source.clock.advance(Duration.ofMillis(4500));
    source.poll();
    source.poll();

    List<QueuedRecord> records = source.store.records(PolledSource.TABLE);
    long start = records.get(0).envelope().receipt().monotonicMicros();
    assertThat(records)
        .extracting(record -> (record.envelope().receipt().monotonicMicros() - start) / 1000)
        .containsExactly(0L, 1300L, 2000L, 6500L, 7000L);
    assertThat(source.status().gaps()).isEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource(names = {"BLOCK", "DROP_NEW"})
  void whenTheQueueIsFullPollsAreDroppedAndCounted(WhenFull whenFull) throws Exception {
    PolledSource source = PLANT.source(Wire.TCP, POINT, whenFull);
    source.poll();
    source.store.fill();

    assertThat(source.poll()).isNull();
    assertThat(source.poll()).isNull();
    assertThat(source.status().state()).isEqualTo(State.BLOCKED);
    assertThat(source.status().dropped()).isEqualTo(2);
    assertThat(source.status().stored()).isOne();
  }

  @Test
  void pollsDuringADrainAreCounted() throws Exception {
    PolledSource source = PLANT.source(Wire.TCP, POINT);
    source.ingest.stopTaking();
    source.startPoll();

    assertThat(source.status().dropped()).isOne();
  }

  @Test
  void aFailedSyncIsCountedAndTheSourceGoesOn() throws Exception {
    PolledSource source = PLANT.source(Wire.TCP, POINT);
    source.store.gate().fail();
    assertThat(source.poll()).isNull();
    assertThat(source.status().dropped()).isOne();
    source.store.gate().release();
    source.store.awaitWritable();

    assertThat(source.poll()).isEqualTo("'a':5");
    assertThat(source.status().state()).isEqualTo(State.CONNECTED);
  }

  @Test
  void onlySoManyPollsWaitForAStalledDisk() throws Exception {
    PolledSource source = PLANT.source(Wire.TCP, POINT);
    source.store.gate().hold();
    for (int period = 0; period < 260; period++) {
      source.startPoll();
    }
    assertThat(source.status().dropped()).isEqualTo(4);
    assertThat(source.status().stored()).isZero();
    source.store.gate().release();

    Await.until("the others are stored", () -> source.status().stored() == 256);
  }
}
