package io.headwater.app.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.Json;
import java.util.ArrayDeque;
import java.util.Deque;
import org.junit.jupiter.api.Test;

class TrendsTest {
  private final Deque<Runnable> due = new ArrayDeque<>();
  private int readings;

  @Test
  void samplingOutlastsAFailureAndEndsAtTheClose() {
    try (Trends trends = new Trends(this::statusThatFailsAtFirst, due::add)) {
      trends.start();
      due.remove().run();
      assertThat(readings).isEqualTo(2);
    }
    due.remove().run();
    assertThat(readings).isEqualTo(2);
    assertThat(due).isEmpty();
  }

  private JsonNode statusThatFailsAtFirst() {
    if (readings++ == 0) {
      throw new IllegalStateException("not yet");
    }
    return Json.MAPPER.createObjectNode();
  }
}
