package io.headwater.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.json.Json;
import io.headwater.core.status.GatewayStatus;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TrendsTest {
  private final Deque<Runnable> due = new ArrayDeque<>();
  private int readings;

  @Test
  void samplingOutlastsAFailureAndEndsAtTheClose() {
    try (Trends trends = new Trends(this::statusThatFailsAtFirst, due::add)) {
      trends.sample();
      due.remove().run();
      assertThat(readings).isEqualTo(2);
    }
    due.remove().run();
    assertThat(readings).isEqualTo(2);
    assertThat(due).isEmpty();
  }

  private GatewayStatus statusThatFailsAtFirst() {
    if (readings++ == 0) {
      throw new IllegalStateException("not yet");
    }
    return Json.MAPPER.convertValue(
        Map.of("destinations", List.of(), "queue", Map.of()), GatewayStatus.class);
  }
}
