package io.headwater.core.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @ParameterizedTest
  @CsvSource({
    "main.iot.*, main.iot.a, true",
    "main.iot.*, mainXiot.a, false",
    "*, '', true",
    "a*a, a, false",
    "a*a, aa, true",
    "*b*b, ab, false",
    "*b*b, abab, true",
    "a.b.c, a.b.cd, false",
    "'', '', true"
  })
  void aStarIsAnyTextAndAllElseIsItself(String pattern, String text, boolean matches) {
    assertThat(new Glob(pattern).matches(text)).isEqualTo(matches);
  }
}
