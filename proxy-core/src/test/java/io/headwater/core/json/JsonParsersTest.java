package io.headwater.core.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;

class JsonParsersTest {
  @Test
  void letsGoOfTheKeysThatItHasRead() throws IOException {
    JsonParsers parsers =
        new JsonParsers(
            JsonFactory.builder().disable(JsonFactory.Feature.INTERN_FIELD_NAMES).build());
    String stem = "k".repeat(40_000);
    WeakReference<String> first = new WeakReference<>(keyOf(parsers, stem));

    for (int n = 0; n <= JsonParsers.FACTORY_BYTES / stem.length(); n++) {
      assertThat(keyOf(parsers, n + stem)).isEqualTo(n + stem);
    }
    System.gc();

    assertThat(first.get() == null).as("the first key is forgotten").isTrue();
    String recent = keyOf(parsers, "a");
    assertThat(keyOf(parsers, "a")).isSameAs(recent);
  }

  @Test
  void keepsItsSettingsWhenItForgets() throws IOException {
    JsonParsers parsers = JsonParsers.CHECKED.withMaxDepth(2);
    String longKey = "k".repeat(JsonParsers.FACTORY_BYTES);

    assertThat(keyOf(parsers, longKey)).hasSameSizeAs(longKey);
    assertThat(keyOf(parsers, longKey)).hasSameSizeAs(longKey);
    try (JsonParser parser = parsers.createParser("[[[]]]")) {
      parser.nextToken();
      assertThatThrownBy(parser::skipChildren).isInstanceOf(StreamConstraintsException.class);
    }
  }

  private static String keyOf(JsonParsers parsers, String key) throws IOException {
    try (JsonParser parser = parsers.createParser(("{\"" + key + "\":1}").getBytes(UTF_8))) {
      parser.nextToken();
      return parser.nextFieldName();
    }
  }
}
