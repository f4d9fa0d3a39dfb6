package io.headwater.core.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SequenceSetTest {
  @Test
  void behavesLikeAPlainSet() {
    Random random = new Random(3);
    for (int round = 0; round < 200; round++) {
      SequenceSet set = SequenceSet.EMPTY;
      BitSet model = new BitSet();
      for (int step = 0; step < 20; step++) {
        int first = 1 + random.nextInt(100);
        int last = first + random.nextInt(8);
        set = set.with(new SequenceRange(first, last));
        model.set(first, last + 1);
        int probe = 1 + random.nextInt(110);
        assertThat(set.nextMissing(probe)).isEqualTo(model.nextClearBit(probe));
        assertThat(set.size()).isEqualTo(model.cardinality());
      }
    }
  }

  @Test
  void unitesRangesThatOverlapOrTouchInAnyOrder() {
    SequenceSet set =
        SequenceSet.union(
            List.of(
                new SequenceRange(9, 9),
                new SequenceRange(4, 6),
                new SequenceRange(2, 3),
                new SequenceRange(5, 5)));

    assertThat(set.ranges()).containsExactly(new SequenceRange(2, 6), new SequenceRange(9, 9));
    assertThat(set.last()).isEqualTo(9);
  }

  @Test
  void findsItsGapsAndOverlapsWithinARange() {
    SequenceSet set = new SequenceSet(List.of(new SequenceRange(2, 6), new SequenceRange(9, 9)));

    assertThat(set.gapsIn(new SequenceRange(1, 11)))
        .containsExactly(
            new SequenceRange(1, 1), new SequenceRange(7, 8), new SequenceRange(10, 11));
    assertThat(set.gapsIn(new SequenceRange(3, 6))).isEmpty();
    assertThat(set.overlaps(new SequenceRange(6, 7))).isTrue();
    assertThat(set.overlaps(new SequenceRange(7, 8))).isFalse();
    assertThat(set.overlaps(new SequenceRange(7, 9))).isTrue();
  }
}
