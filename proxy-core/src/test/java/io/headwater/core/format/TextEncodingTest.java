package io.headwater.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.model.Refusal;
import java.nio.charset.Charset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextEncodingTest {
  private static final DecodeLimit LIMIT = new DecodeLimit(1000, 300_000, 16, 0);

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "UTF-32", "GB18030"})
  void aLongTextKeepsEveryCharacter(String name) throws Refusal {
    Charset charset = Charset.forName(name);
    String text = "°😀".repeat(20_000);

    assertThat(TextEncoding.toUtf8(text.getBytes(charset), charset, "it", LIMIT))
        .isEqualTo(text.getBytes(UTF_8));
  }

  @Test
  void aTextThatGrowsPastTheLimitIsTooLarge() {
    Charset charset = Charset.forName("windows-1252");
    byte[] text = "€".repeat(100_001).getBytes(charset);

    assertThatThrownBy(() -> TextEncoding.toUtf8(text, charset, "it", LIMIT))
        .isInstanceOfSatisfying(
            Refusal.class, why -> assertThat(why.kind()).isEqualTo(Refusal.Kind.TOO_LARGE));
  }
}
