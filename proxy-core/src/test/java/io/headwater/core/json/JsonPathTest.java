package io.headwater.core.json;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class JsonPathTest {
  private static final List<String> PATHS = List.of("a", "b", "a.b", "a.a.b", "a.0", "b.0.a", "c");

  @Test
  void findsWhatTheGeneralParserFinds() {
    Random random = new Random(1);
    int found = 0;
    for (int i = 0; i < 3000; i++) {
      String json = object(random, 3);
      JsonSlice record = new JsonSlice(JsonSlice.of("[" + json + "]").bytes(), 1, json.length());
      for (String path : PATHS) {
        JsonSlice expected = record.find(path);
        assertThat(Objects.toString(new JsonPath(path).findIn(record), "none"))
            .as("%s in %s", path, json)
            .isEqualTo(Objects.toString(expected, "none"));
        found += expected == null ? 0 : 1;
      }
    }
    assertThat(found).isGreaterThan(3000);
  }

  private static String object(Random random, int depth) {
    List<String> keys = new ArrayList<>(List.of("a", "b", "a.b", "\\u0063", "0"));
    Collections.shuffle(keys, random);
    return keys.subList(0, random.nextInt(5)).stream()
        .map(key -> "\"" + key + "\": " + value(random, depth - 1))
        .collect(Collectors.joining(",", "{", "}"));
  }

  private static String value(Random random, int depth) {
    return switch (random.nextInt(depth > 0 ? 6 : 3)) {
      case 0 -> Integer.toString(random.nextInt());
      case 1 -> "\"text\"";
      case 2 -> random.nextBoolean() ? "null" : "\"\\n\"";
      case 3 -> "[" + value(random, depth - 1) + "]";
      default -> object(random, depth);
    };
  }
}
