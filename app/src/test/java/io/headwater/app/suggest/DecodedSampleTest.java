package io.headwater.app.suggest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.format.PayloadFormat;
import io.headwater.core.format.form.FormFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.format.senml.SenmlFormat;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Header;
import java.util.List;
import org.junit.jupiter.api.Test;

class DecodedSampleTest {
  @Test
  void findsAFormInItsDeclaredCharsetAndOnlyItsOwnFields() {
    List<Header> headers = List.of(Header.of("Content-Type", "text/plain; charset=latin1"));
    byte[] form = "unit=%B0C&t=%2B21.5".getBytes(ISO_8859_1);
    DecodedSample reading =
        DecodedSample.of(
            new SampledMessage("wx", form, headers, null, null, false), Limits.DEFAULTS);
    assertThat(reading.format()).isEqualTo(FormFormat.FORM);
    assertThat(reading.shape()).containsExactlyInAnyOrder("unit", "t");
  }

  @Test
  void keepsRawWhatBeginsAsCborAndIsNone() {
    assertThat(formatOfLatin1("°C,rh\n21,40")).isEqualTo(RawFormat.RAW);
  }

  @Test
  void findsSenmlInItsDeclaredCharset() {
    assertThat(formatOfLatin1("[{\"n\":\"t\",\"u\":\"°C\",\"v\":21}]"))
        .isEqualTo(SenmlFormat.SENML);
  }

  private static PayloadFormat formatOfLatin1(String text) {
    List<Header> headers = List.of(Header.of("Content-Type", "text/plain; charset=latin1"));
    SampledMessage sample =
        new SampledMessage("wx", text.getBytes(ISO_8859_1), headers, null, null, false);
    return DecodedSample.of(sample, Limits.DEFAULTS).format();
  }
}
