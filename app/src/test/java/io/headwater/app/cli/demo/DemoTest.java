package io.headwater.app.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DemoTest {
  @Test
  void theCheckFailsOnAMissingReadingEvenIfADuplicateMakesUpTheCount() throws IOException {
    Set<String> acknowledged = Set.of("a/1", "a/2");
    assertThatThrownBy(() -> DemoCommand.verdict(acknowledged, List.of("a/1", "a/1")))
        .hasMessageContaining("the first is a/2");
    assertThat(DemoCommand.verdict(acknowledged, List.of("a/1", "a/2", "a/2")))
        .contains("all 2 acknowledged", "1 came twice");
  }
}
