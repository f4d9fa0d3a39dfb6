package io.headwater.core.clock;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Receipt;
import io.headwater.core.queue.RecordQueue;
import io.headwater.core.testing.MemoryFixture;
import java.io.IOException;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class ClockHistoryTest {
  private static final long TRUE_MICROS = 1_772_608_500_000_000L;

  @Test
  void onlyTheNewestBootsAreKept() throws IOException {
    RecordQueue queue = new MemoryFixture().queue();
    AtomicReference<Receipt> now =
        new AtomicReference<>(
            new Receipt(TRUE_MICROS, new UUID(1, 1), 0, Receipt.ClockState.UNSYNCED));
    ClockHistory history = ClockHistory.open(now::get, queue);

    for (int boot = 0; boot < 300; boot++) {
      now.set(new Receipt(TRUE_MICROS + boot, new UUID(0, boot), 0, Receipt.ClockState.SYNCED));
      history.check();
    }

    assertThat(queue.state("clock"))
        .hasSize(256)
        .containsKey(new UUID(0, 299).toString())
        .doesNotContainKey(new UUID(0, 0).toString());
  }
}
