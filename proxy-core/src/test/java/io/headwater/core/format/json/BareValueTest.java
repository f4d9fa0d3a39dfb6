package io.headwater.core.format.json;

import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.Verdict;
import io.headwater.core.testing.RouteFixture;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Payloads that are one value and no object. */
class BareValueTest {
  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "63.180 | 63.180",
        "ON | 'ON'",
        "true | true",
        "007 | '007'",
        "nan | null",
        "-inf | null",
        "Nan | 'Nan'",
        "`\uFEFF 7\r\n\0` | 7",
        "'a b' | 'a b'",
        "'a' b | '\\'a\\' b'",
        "18446744073709551615 | 18446744073709551615",
        "21,5 °C | '21,5 °C'"
      })
  void aRouteTakesABareValue(String payload, String value) throws Exception {
    fixture.route("");
    fixture.send("in", json(payload));
    assertThat(fixture.rows()).containsExactly("{'value':" + value + "}");
  }

  @Test
  void whatIsNoBareValueIsKeptWithItsBytes() throws Exception {
    fixture.route("");
    byte[] latin1 = "21°".getBytes(ISO_8859_1);
    assertThat(RouteFixture.reason(fixture.send("in", latin1)))
        .contains("not UTF-8: byte B0 at offset 2");
    assertThat(fixture.store.deadLetters().get(0).payload()).isEqualTo(latin1);

    assertThat(fixture.send("in", "")).isEqualTo(new Verdict.Accepted(0));
    assertThat(fixture.records()).isEmpty();
  }
}
