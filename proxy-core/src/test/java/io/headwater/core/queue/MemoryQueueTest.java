package io.headwater.core.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.model.Envelope;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.RecordQueueContract;
import io.headwater.core.testing.TestQueue;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MemoryQueueTest extends RecordQueueContract {
  private static final TableName TABLE = new TableName("main.iot.readings");
  private static final Envelope ENVELOPE = TestQueue.envelope("a");

  private final MemoryFixture memory = new MemoryFixture();

  @Override
  protected TestQueue open(List<String> destinations) {
    return new MemoryFixture(destinations);
  }

  @Test
  void aPowerCutLosesWhatWasNotCommitted() {
    memory.append(TABLE, ENVELOPE, "kept");
    memory.gate().hold();
    CompletableFuture<Long> held =
        memory.queue().write(List.of(TestQueue.enqueue(TABLE, ENVELOPE, "lost")));

    memory.cutPower();

    assertThat(held).isCompletedExceptionally();
    assertThat(memory.payloads(TABLE.name())).containsExactly("kept");
  }

  @Test
  void deliveryMakesRoomAndLetsRecordsBeTrimmed() throws Refusal {
    memory.append(TABLE, ENVELOPE, "first", "second");
    memory.fill();

    memory.write(deliverFirst(0));
    memory.queue().trim();

    memory.queue().admit(TABLE, ENVELOPE, 5);
    assertThat(memory.payloads(TABLE.name())).containsExactly("second");
  }

  @Test
  void aWrongCountOfOthersIsRefused() {
    memory.append(TABLE, ENVELOPE, "first");

    assertThatThrownBy(() -> memory.write(deliverFirst(1)))
        .hasMessageContaining("has 0 others, not 1");
  }

  private static Change deliverFirst(long others) {
    return new Change.Deliver(
        TestQueue.DESTINATION, TABLE, new SequenceRange(1, 1), others, List.of(), Set.of());
  }
}
