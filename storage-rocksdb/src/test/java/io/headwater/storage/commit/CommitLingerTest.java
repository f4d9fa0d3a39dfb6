package io.headwater.storage.commit;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CommitLingerTest {
  private static final long SYNC = TimeUnit.MILLISECONDS.toNanos(4);

  private final CommitLinger linger = new CommitLinger();
  private long now;

  @BeforeEach
  void learnTheSyncsTime() {
    commit(0, 0, SYNC);
  }

  @Test
  void aLoneSenderNeverWaits() {
    commit(1, 0, SYNC);
    assertThat(linger.nanosLeft(1, now)).isZero();
  }

  @Test
  void theHalvesOfABurstAreJoined() {
    commit(16, 10, SYNC);
    assertThat(linger.nanosLeft(10, now)).isEqualTo(SYNC / 2);
    assertThat(linger.nanosLeft(25, now + 1)).isEqualTo(SYNC / 2 - 1);
    assertThat(linger.nanosLeft(26, now + 2)).isZero();
  }

  @Test
  void aStalledDiskDoesNotLengthenTheWait() {
    commit(10, 0, 1000 * SYNC);
    assertThat(linger.nanosLeft(1, now)).isEqualTo(SYNC);
    commit(10, 0, 1000 * SYNC);
    assertThat(Duration.ofNanos(linger.nanosLeft(1, now))).hasMillis(10);
  }

  @Test
  void sendersThatKeepTheirOwnPaceAreRarelyHeldUpAndBurstsAreStillFound() {
    assertThat(waitsIn(5000, false)).isBetween(1, 30);
    assertThat(waitsIn(1000, true)).isGreaterThan(700);
  }

  @Test
  void aWholeBurstIsWaitedForWhateverWentBefore() {
    waitsIn(5000, false);
    commit(200, 3, SYNC);
    assertThat(linger.nanosLeft(3, now)).isEqualTo(SYNC);
  }

  private int waitsIn(int commits, boolean sendersReturn) {
    int waits = 0;
    for (int i = 0; i < commits; i++) {
      commit(10, 10, SYNC);
      long left = linger.nanosLeft(10, now);
      if (left > 0) {
        waits++;
        now += sendersReturn ? 1 : left;
        assertThat(linger.nanosLeft(sendersReturn ? 20 : 17, now)).isZero();
      }
    }
    return waits;
  }

  private void commit(long records, long waiting, long tookNanos) {
    now += tookNanos;
    linger.committed(records, waiting, tookNanos, now);
  }
}
