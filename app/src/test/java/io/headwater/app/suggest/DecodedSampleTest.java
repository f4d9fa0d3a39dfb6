package io.headwater.app.suggest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.format.form.FormFormat;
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
}
