package io.headwater.core.fit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.fit.convert.TimeConverterTest;
import io.headwater.core.fit.convert.UtcText;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.route.TimeRules;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.time.EpochUnit;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlainRowFitterTest {
  private static final List<String> KEYS =
      List.of("a", "b", "A", "größe", "rest", "hw_id", "other");
  private static final List<String> VALUES =
      List.of(
          "null",
          "true",
          "0",
          "-0",
          "99",
          "-128",
          "128",
          "32768",
          "2147483648",
          "1772359200",
          "1772359200123456",
          "9223372036854775808",
          "1.5",
          "1e2",
          "1e39",
          "1e400",
          "1e-400",
          "999999999999999999999999999999999999999",
          "\"NaN\"",
          "2026030407",
          "20260304071509",
          "\"20260304071509\"",
          "\"x\"",
          "\"12\"",
          "\"a\\nb\"",
          "\"2026-03-01T10:00:00.123Z\"",
          "\"2026-03-01 10:00:00\"",
          "\"2026-02-30T10:00:00Z\"",
          "[1]",
          "{\"a\":1}");

  private final Random random = new Random(1);

  @Test
  void plainFittingGivesWhatTheFullFittingGives() throws UnfitException {
    int plain = 0;
    int changed = 0;
    for (int i = 0; i < 150_000; i++) {
      FitContext context = context();
      Set<SystemColumn> filled = context.schema().systemColumns().keySet();
      byte[] json = row();
      RowFitter.Result quick = PlainRowFitter.row(json, context, filled);
      if (quick != null) {
        RowFitter.Result full = RowFitter.row(json, context, filled);
        assertThat(new String(quick.json(), UTF_8))
            .as(() -> context.schema().ddl())
            .isEqualTo(new String(full.json(), UTF_8));
        assertThat(quick.droppedFields()).isEqualTo(full.droppedFields());
        assertThat(quick.timeField()).isEqualTo(full.timeField());
        plain += json.length > 2 ? 1 : 0;
        changed += quick.json() == json ? 0 : 1;
      }
    }
    assertThat(plain).isGreaterThan(2000);
    assertThat(changed).isGreaterThan(100);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2026-03-01T10:11:12Z",
        "2024-02-29T23:59:59.5Z",
        "1969-12-31T23:59:59.999999999Z",
        "0001-01-01T00:00:00.000001Z",
        "9999-12-31T23:59:59.123Z"
      })
  void theCommonTimeIsReadExactly(String text) {
    Instant time = Instant.parse(text);
    assertThat(UtcText.micros(text))
        .isEqualTo(time.getEpochSecond() * 1_000_000 + time.getNano() / 1000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "2026-03-01T10:11:12",
        "2026-03-01T10:11:12.Z",
        "2026-03-01T10:11:12.123",
        "2026-03-01T10:11:12+01:00",
        "2026-03-01T10:11:1xZ",
        "2026-02-29T10:11:12Z",
        "2026-03-01T24:00:00Z",
        "0000-03-01T10:11:12Z",
        "2026/03/01T10:11:12Z"
      })
  void anyOtherTimeIsLeftToTheFullReading(String text) {
    assertThat(UtcText.micros(text)).isEqualTo(UtcText.OTHER);
  }

  private FitContext context() {
    List<Column> columns =
        Stream.of("a", "b", "größe", "rest", "hw_id")
            .map(name -> new Column(name, any(List.of(Scalar.values())), random.nextInt(8) > 0))
            .toList();
    FitRules rules =
        new FitRules(
            random.nextBoolean(),
            new TimeRules(
                any(Arrays.asList(null, "a")),
                any(Arrays.asList(null, EpochUnit.SECONDS)),
                null,
                any(Arrays.asList(null, ZoneId.of("Europe/Berlin")))),
            random.nextBoolean(),
            Set.of());
    return new FitContext(
        TableSchema.fixed(columns, any(Arrays.asList(null, "rest"))),
        rules,
        any(List.of(Set.of(), Set.of("b"))),
        TimeConverterTest.timeContext(Instant.ofEpochSecond(1_772_359_200), true, false),
        random.nextBoolean(),
        false);
  }

  private byte[] row() {
    List<String> keys = new ArrayList<>(KEYS);
    Collections.shuffle(keys, random);
    return keys.stream()
        .limit(random.nextInt(3))
        .map(key -> "\"" + key + "\":" + any(List.of("", " ")) + any(VALUES))
        .collect(Collectors.joining(", ", "{", "}"))
        .getBytes(UTF_8);
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
