package io.headwater.core.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The spellings on which the readers of numbers differ. */
class NumberSyntaxTest {
  @ParameterizedTest
  @CsvSource({
    "-21.5e3, JSON SHORT_JSON FOR_DECLARED_COLUMN FOR_INFERRED_COLUMN IN_FILTER",
    "+.5, FOR_DECLARED_COLUMN FOR_INFERRED_COLUMN IN_FILTER",
    "5., FOR_DECLARED_COLUMN FOR_INFERRED_COLUMN IN_FILTER",
    "007, FOR_DECLARED_COLUMN WHOLE",
    "00.0, FOR_DECLARED_COLUMN ZERO",
    "1e1000, JSON FOR_DECLARED_COLUMN FOR_INFERRED_COLUMN",
    "1e1000000, JSON FOR_INFERRED_COLUMN",
    "'1,5', ''",
    "1e, ''"
  })
  void eachSpellingIsANumberToTheseAlone(String text, String syntaxes) {
    assertThat(
            Stream.of(NumberSyntax.values())
                .filter(syntax -> syntax.matches(text))
                .map(NumberSyntax::name)
                .collect(Collectors.joining(" ")))
        .isEqualTo(syntaxes);
  }
}
