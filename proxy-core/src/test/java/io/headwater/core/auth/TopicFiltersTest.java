package io.headwater.core.auth;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicFiltersTest {
  @ParameterizedTest
  @CsvSource({
    "'#', true",
    "+/a//+, true",
    "a/+/#, true",
    "'', false",
    "a/#/b, false",
    "a+/b, false"
  })
  void takesAWildcardOnlyAsAWholeLevel(String filter, boolean valid) {
    assertThat(TopicFilters.isValid(filter)).isEqualTo(valid);
  }

  @Test
  void checksAFilterOfManyLevelsWithoutOverflowingTheStack() {
    assertThat(TopicFilters.isValid("a/".repeat(100_000) + "#")).isTrue();
  }
}
