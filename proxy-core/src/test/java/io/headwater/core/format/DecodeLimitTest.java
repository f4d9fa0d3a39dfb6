package io.headwater.core.format;

import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Refusal;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.testing.SparkplugMessage;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Small payloads that would decode to far more. */
class DecodeLimitTest {
  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
  }

  @Test
  void refusesTextBeforeItsEscapesSwell() throws Exception {
    String text = "a" + "\001".repeat(1_500_000) + "a";
    byte[] cbor =
        ByteBuffer.allocate(text.length() + 5)
            .put((byte) 0x7A)
            .putInt(text.length())
            .put(text.getBytes(UTF_8))
            .array();
    Map<String, byte[]> payloads =
        Map.of(
            "csv",
            ("a,b\n1," + text).getBytes(UTF_8),
            "cbor",
            cbor,
            "sparkplug",
            SparkplugMessage.payload(SparkplugMessage.metric("s", 12).text(15, text)));
    for (Map.Entry<String, byte[]> payload : payloads.entrySet()) {
      fixture.route("format: " + payload.getKey());
      Verdict verdict = fixture.send("in/spBv1.0/g/NDATA/n", payload.getValue());
      assertThat(((Verdict.Refused) verdict).why()).hasMessageStartingWith("a record's text has");
    }
  }

  static Stream<Arguments> swelling() {
    String big = "x".repeat(20_000);
    return Stream.of(
        Arguments.of("format: csv", "in", big + "\n1".repeat(500)),
        Arguments.of("format: senml", "in", "[{'bn':'" + big + "'}" + ",{'v':1}".repeat(500) + "]"),
        Arguments.of("split: r", "in", "{'p':'" + big + "','r':[0" + ",1".repeat(500) + "]}"),
        Arguments.of("device: d", "in/" + big, "{'d':1}{'d':2}".repeat(250)));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("swelling")
  void refusesWhatWouldSwell(String keys, String source, String payload) throws Exception {
    fixture.route(keys);
    assertThat(fixture.send(source, json(payload)))
        .isInstanceOfSatisfying(
            Verdict.Refused.class,
            refused -> assertThat(refused.why().kind()).isEqualTo(Refusal.Kind.TOO_LARGE));
    assertThat(fixture.records()).isEmpty();
  }
}
