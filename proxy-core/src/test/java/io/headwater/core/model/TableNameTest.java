package io.headwater.core.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableNameTest {
  @ParameterizedTest
  @ValueSource(strings = {"a.b.c", "Main-1.iot_2.R-_9"})
  void aNameHasThreeParts(String name) {
    assertThat(TableName.parse(name)).hasToString(name);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "", "a.b", "a.b.c.d", "a..c", ".b.c", "a.b.", "a.b.c.", "a.b.ü", "a.b.c\n", "a.b.c/d"
      })
  void textWithoutThreeValidPartsIsNoTableName(String text) {
    assertThat(TableName.parse(text)).isNull();
    assertThatThrownBy(() -> new TableName(text)).hasMessageContaining(TableName.FORM);
  }

  @Test
  void aPartHasAtMost255Characters() {
    assertThat(TableName.parse("a." + "b".repeat(255) + ".c")).isNotNull();
    assertThat(TableName.parse("a." + "b".repeat(256) + ".c")).isNull();
  }
}
