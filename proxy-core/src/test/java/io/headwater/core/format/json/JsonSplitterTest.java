package io.headwater.core.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.format.DecodeLimit;
import io.headwater.core.model.Refusal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class JsonSplitterTest {
  private static final int MAX_RECORD_BYTES = 4000;
  private final JsonSplitter splitter =
      new JsonSplitter(new DecodeLimit(MAX_RECORD_BYTES, MAX_RECORD_BYTES, 128, 0));

  static Stream<Arguments> payloads() {
    List<String> two = List.of("{\"a\":1}", "{\"a\":2}");
    String digits = "{\"n\":18446744073709551615,\"p\":0.10000000000000000001}";
    return Stream.of(
        Arguments.of("{\"t\":21.50}", List.of("{\"t\":21.50}")),
        Arguments.of(digits, List.of(digits)),
        Arguments.of("[{\"a\":1}, {\"a\":2}]", two),
        Arguments.of("{\"a\":1}\r\n\r\n{\"a\":2}\r\n", two),
        Arguments.of("{\"a\":1}{\"a\":2}", two),
        Arguments.of("[{\"a\":1}]\n[{\"a\":2}]", two),
        Arguments.of("\uFEFF[{\"a\":1},{\"a\":2}]", two),
        Arguments.of("{\"v\":7}\0", List.of("{\"v\":7}")),
        Arguments.of("{\"v\":7}\r\n\0\0", List.of("{\"v\":7}")),
        Arguments.of("{\"t\":nan,\"h\":48}", List.of("{\"t\":null,\"h\":48}")),
        Arguments.of(
            "{\"a\":[NaN,inf,-Infinity,-nan],\"s\":\"nan \\\" inf\"}",
            List.of("{\"a\":[null,null,null,null],\"s\":\"nan \\\" inf\"}")),
        Arguments.of("{\"é\":\"Zoë 🌡\"}", List.of("{\"é\":\"Zoë 🌡\"}")),
        Arguments.of("[]", List.of()),
        Arguments.of(" \r\n", List.of()),
        Arguments.of("\uFEFF", List.of()));
  }

  @ParameterizedTest
  @MethodSource("payloads")
  void findsTheRecordsAndKeepsTheirBytes(String payload, List<String> records) throws Refusal {
    assertThat(split(payload.getBytes(UTF_8))).isEqualTo(records);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{\"t\":21.5,\"h\":4        | record 1, line 1, column 16: the JSON ends early",
        "[{\"a\":1},                | record 2, line 1, column 10: the JSON ends early",
        "{\"a\":1,\"a\":2}          | the key 'a' comes twice",
        "{\"a\":{\"b\":1,\"b\":2}}  | the key 'b' comes twice",
        "[{\"a\":1},7]              | record 2, line 1, column 10: a record must be a JSON object,"
            + " not '7'",
        "{\"a\":1} trailing         | record 2",
        "{\"a\":banana}             | not JSON: Unrecognized token 'banana'",
        "{\"a\":\"\\x\"}            | not JSON",
      })
  void namesTheCauseAndThePlace(String payload, String reason) {
    assertRefused(payload.getBytes(UTF_8), Refusal.Kind.UNDECODABLE, reason);
  }

  @Test
  void namesTheFirstByteThatIsNotUtf8() {
    assertRefused(
        "{\"u\":\"°C\"}".getBytes(ISO_8859_1),
        Refusal.Kind.UNDECODABLE,
        "not UTF-8: byte B0 at offset 6");
  }

  @Test
  void takesNestingUpToTheLimit() throws Refusal {
    assertThat(split(("[" + nested(128) + "]").getBytes(UTF_8))).containsExactly(nested(128));
    assertRefused(nested(129).getBytes(UTF_8), Refusal.Kind.UNDECODABLE, "deeper than 128 levels");
    assertRefused(
        "[".repeat(100_000).getBytes(UTF_8), Refusal.Kind.UNDECODABLE, "must be a JSON object");
  }

  @Test
  void limitsEachRecordAndNotTheirSum() throws Refusal {
    String largest = "{\"s\":\"" + "x".repeat(MAX_RECORD_BYTES - 8) + "\"}";
    assertThat(split((largest + largest).getBytes(UTF_8))).hasSize(2);
    assertRefused(
        ("{}" + largest.replace(":", ": ")).getBytes(UTF_8),
        Refusal.Kind.TOO_LARGE,
        "record 2 has 4001 bytes");
  }

  @Test
  void damagedPayloadsAreRefusedOrGiveRecordsThatStandAlone() {
    Random random = new Random(7);
    byte[] clean = "[{\"a\":[1,{\"b\":\"é\\n\"}],\"t\":nan},{\"c\":-1.5e3}]\n{}".getBytes(UTF_8);
    int refused = 0;
    for (int round = 0; round < 20_000; round++) {
      byte[] damaged = Arrays.copyOf(clean, 1 + random.nextInt(clean.length));
      damaged[random.nextInt(damaged.length)] = clean[random.nextInt(clean.length)];
      List<String> records;
      try {
        records = split(damaged);
      } catch (Refusal refusal) {
        assertThat(refusal.reason()).doesNotContain("\n", "Source:", "Feature");
        refused++;
        continue;
      }
      assertThat(records)
          .allSatisfy(record -> assertThat(split(record.getBytes(UTF_8))).containsExactly(record));
    }
    assertThat(refused).isBetween(1, 19_999);
  }

  private static String nested(int depth) {
    return "{\"a\":".repeat(depth) + "1" + "}".repeat(depth);
  }

  private void assertRefused(byte[] payload, Refusal.Kind kind, String reason) {
    assertThatThrownBy(() -> split(payload))
        .isInstanceOfSatisfying(
            Refusal.class, refusal -> assertThat(refusal.kind()).isEqualTo(kind))
        .hasMessageContaining(reason);
  }

  private List<String> split(byte[] payload) throws Refusal {
    List<String> records = new ArrayList<>();
    splitter
        .split(payload)
        .forEach((from, offset, length) -> records.add(new String(from, offset, length, UTF_8)));
    return records;
  }
}
