package io.headwater.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainJsonTest {
  private static final int DEPTH = 4;
  private static final JsonFactory STRICT =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(DEPTH).build())
          .build();

  private static final List<String> PLAIN =
      List.of(
          "{}",
          "{\"a\":0,\"b\":-0.5e+10,\"c\":1E5,\"\":-12}",
          "{\"a\": true, \"b\": false,\r\n\t\"c\": null }",
          "{\"unit\":\"°C\",\"größe\":\"}\"}",
          "{\"a\":{\"a\":1,\"b\":[]},\"b\":[1, [2, \"x\"], {\"a\":{}}]}");

  @Test
  void whatDevicesSendIsPlain() {
    assertThat(PLAIN).allMatch(PlainJsonTest::isPlain);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "[]",
        "{",
        "{}{}",
        "{,}",
        "{\"a\":1,}",
        "{\"a\":1 \"b\":2}",
        "{\"a\":01}",
        "{\"a\":1.}",
        "{\"a\":-}",
        "{\"a\":1e}",
        "{\"a\":NaN}",
        "{\"a\":truee}",
        "{\"a\":[1,]}",
        "{\"a\":\"\t\"}",
        "{\"a\":1,\"a\":2}",
        "{\"a\":1,\"\\u0061\":2}",
        "{\"n\":{\"a\":1,\"a\":2}}",
        "{\"a\":[[[[]]]]}",
        "{\"a\":{\"a\":{\"a\":{\"a\":{}}}}}"
      })
  void unusualJsonIsLeftToTheParser(String json) {
    assertThat(isPlain(json)).isFalse();
  }

  @Test
  void aKeyThatComesTwiceIsSeenInAnObjectOfAnySize() {
    for (int keys = 1; keys < 100; keys++) {
      String members =
          IntStream.range(0, keys)
              .mapToObj(n -> "\"k" + n + "\":1")
              .collect(Collectors.joining(","));
      assertThat(isPlain("{" + members + "}")).isEqualTo(keys <= 64);
      assertThat(isPlain("{" + members + ",\"k" + (keys - 1) + "\":2}")).isFalse();
    }
  }

  @Test
  void nothingIsPlainThatTheParserRefuses() throws IOException {
    String characters = "{}[]\",:\\ \n\0-+.eE019abtnul";
    Random random = new Random(1);
    int plain = 0;
    for (int i = 0; i < 200_000; i++) {
      StringBuilder json = new StringBuilder(PLAIN.get(random.nextInt(PLAIN.size())));
      for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
        int at = random.nextInt(json.length() + 1);
        int character = random.nextInt(characters.length());
        json.replace(
            at,
            at + random.nextInt(2),
            characters.substring(character, character + random.nextInt(2)));
      }
      if (isPlain(json.toString())) {
        plain++;
        try (JsonParser parser = STRICT.createParser(json.toString().getBytes(UTF_8))) {
          assertThat(parser.nextToken()).isEqualTo(JsonToken.START_OBJECT);
          assertThat(parser.skipChildren().nextToken()).as(json::toString).isNull();
        }
      }
    }
    assertThat(plain).isBetween(20_000, 180_000);
  }

  private static boolean isPlain(String json) {
    byte[] bytes = json.getBytes(UTF_8);
    return PlainJson.isObject(bytes, bytes.length, DEPTH);
  }
}
