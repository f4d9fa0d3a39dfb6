package io.headwater.core.net;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PreAuthMemoryTest {
  private final List<String> evicted = new ArrayList<>();

  @Test
  void theConnectionThatHasHeldBytesLongestGivesWay() {
    PreAuthMemory memory = new PreAuthMemory(100, PreAuthMemory.Evict.OLDEST);
    PreAuthMemory.Account first = open(memory, "first");
    PreAuthMemory.Account second = open(memory, "second");
    first.hold(10);
    second.hold(10);
    first.hold(0);
    first.hold(20);
    second.hold(15);
    open(memory, "third").hold(65);
    assertThat(evicted).isEmpty();

    open(memory, "fourth").hold(1);
    assertThat(evicted).containsExactly("second");
  }

  @Test
  void theLargestGivesWayAndHoldsNothingAfterwards() {
    PreAuthMemory memory = new PreAuthMemory(100, PreAuthMemory.Evict.LARGEST);
    open(memory, "older").hold(40);
    PreAuthMemory.Account newer = open(memory, "newer");
    newer.hold(40);
    open(memory, "small").hold(21);
    newer.hold(90);

    assertThat(evicted).containsExactly("newer");
  }

  private PreAuthMemory.Account open(PreAuthMemory memory, String name) {
    return memory.open(() -> evicted.add(name));
  }
}
