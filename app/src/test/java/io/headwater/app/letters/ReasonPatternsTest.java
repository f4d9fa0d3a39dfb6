package io.headwater.app.letters;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReasonPatternsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          the column 't2' is INT, and '"it's"' does not fit | the column 't2' is INT, and … does not fit
          the column 'a[17].$1' is INT, and '1.5' does not fit | the column 'a[…].$1' is INT, and … does not fit
          invalid type: string "x", expected i64 at line 1 column 12. | invalid type: string …, expected i64 at line … column ….
          unknown field `rssi` in 5f0c7e1a-0000-4000-8000-c11e271d0001 | unknown field `rssi` in …
          the gateway's route can't read -3.5 or 'a value that was cut | the gateway's route can't read … or …
          """)
  void leavesOutValuesAndPositionsButNotNames(String reason, String pattern) {
    assertThat(ReasonPatterns.pattern(reason)).isEqualTo(pattern);
  }
}
