package io.headwater.core.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.BitSet;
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
}
