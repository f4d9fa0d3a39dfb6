package io.headwater.app.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShownPayloadTest {
  /** A char of the payload stands for a byte. With no text, the payload is withheld. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"t": 1.10}                                  | {"t": 1.10}
          21.5 °C                                      | 21.5 \\xB0C
          ÿþý                                          | base64: //79
          {"t":1.10,"a":[{"API-Key":{"v":"hunter2"}}]} | {"t":1.10,"a":[{"API-Key":"[hidden]"}]}
          {"wifi_password":12345} {"t":2}              | {"wifi_password":"[hidden]"} {"t":2}
          [{"n":"password","vs":"hunter2"}]            |
          {"url":"mqtt://admin:hunter2@broker"}        |
          {"auth":"eyJhbGciOiJIUzI1NiJ9.e30.x"}        |
          {"password":"hunter2"                        |
          user,password                                |
          """)
  void showsTextAndNoCredential(String payload, String shown) {
    assertThat(ShownPayload.of(payload.getBytes(ISO_8859_1)).text()).isEqualTo(shown);
  }

  @Test
  void findsACredentialInUtf16AndKeepsItOutOfAReason() {
    ShownPayload shown = ShownPayload.of("pwd=hunter2".getBytes(UTF_16LE));
    assertThat(shown.text()).isNull();
    assertThat(shown.censor("invalid type: string \"hunter2\"")).doesNotContain("hunter2");
  }

  @Test
  void showsOnlyTheStart() {
    assertThat(ShownPayload.of("x".repeat(1 << 20).getBytes(ISO_8859_1)).text()).hasSize(603);
  }
}
