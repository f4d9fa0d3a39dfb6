package io.headwater.core.ingest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.redact.Credentials;
import io.headwater.core.redact.FormRedaction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialsTest {
  @Test
  void namesAreListedInAnySpellingAndOnlyWhole() {
    assertThat(new String[] {"PASSWORD", "PassKey", "apiKey", "X-API-Key", "api.key", " Cookie"})
        .allMatch(Credentials::isListed);
    assertThat(new String[] {"token", "pass", "key", "password_age", "has_cookie", "x", ""})
        .noneMatch(Credentials::isListed);
  }

  @ParameterizedTest
  @CsvSource({
    "wx/ID=st1&PASSWORD=x/y, wx/ID=st1",
    "wx/PASSWORD=x&ID=st1, wx/ID=st1",
    "wx/a=1&pwd=x&token=y&b=2, wx/a=1&b=2",
    "wxPASSKEY=x, wx",
    "wx/api_key%3Dx, wx/",
    "site=a/password/1, site=a/password/1"
  })
  void credentialsAreTakenOutOfAPath(String path, String rest) {
    assertThat(Credentials.outOfPath(path).value()).isEqualTo(rest);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a=1 2&PASSWORD=x y&b=%zz | a=1 2&b=%zz",
        "a=1&pwd=x&api%5Fkey=y | a=1",
        "?pwd=x&a=1 | ?a=1",
        "\357\273\277pwd=x&a=1 | \357\273\277a=1",
        "{\"value\":\"PASSKEY=x&a=1\"} | {\"value\":\"a=1\"}",
        "a=1&amp;pwd=x&user%5Bpassword%5D=y&pwd[age]=2 | a=1&pwd[age]=2",
        "flag&pwd=x&a=1 | flag&a=1",
        "pwd=x~ | ''",
        "a=1&pwd=x~pwd=y&a=2~ | a=1~a=2~",
        "--b~Content-Disposition: form-data; name=\"pwd\"~~x~--b~Content-Disposition: form-data;"
            + " name=t~~1~--b--~ | --b~Content-Disposition: form-data; name=t~~1~--b--~"
      })
  void aFormLosesItsCredentialsAndNothingElse(String form, String rest) {
    assertThat(redacted(form)).isEqualTo(rest);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"url\":\"a=1&password=x\"}",
        " [\"a=1&password=x\"]",
        "\"a=1&password=x\"",
        "\241aunu=1&password=x",
        "1,http://a/?b=1&password=x,2",
        "user=a~password=x~"
      })
  void whatIsNoFormIsUntouched(String payload) {
    assertThat(redacted(payload)).isEqualTo(payload);
  }

  /** A {@code ~} stands for a line's end. */
  private static String redacted(String payload) {
    byte[] bytes = payload.replace("~", "\r\n").getBytes(ISO_8859_1);
    return new String(FormRedaction.withoutCredentials(bytes), ISO_8859_1).replace("\r\n", "~");
  }
}
