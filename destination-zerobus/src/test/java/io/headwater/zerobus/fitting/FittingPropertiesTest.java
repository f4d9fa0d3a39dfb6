package io.headwater.zerobus.fitting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.route.TimeRules;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.time.EpochUnit;
import io.headwater.core.time.TimePattern;
import io.headwater.zerobus.standin.StandInSchema;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded random rows, against the stand-in's own judgement. */
class FittingPropertiesTest {
  private static final long SEED = 20_260_304;
  private static final List<String> TYPES =
      List.of(
          "BOOLEAN",
          "TINYINT",
          "INT",
          "BIGINT",
          "FLOAT",
          "DOUBLE",
          "DECIMAL(12,3)",
          "STRING",
          "BINARY",
          "DATE",
          "TIMESTAMP",
          "TIMESTAMP_NTZ",
          "VARIANT",
          "ARRAY<INT>",
          "MAP<STRING,VARIANT>",
          "STRUCT<a:BIGINT NOT NULL,b:ARRAY<STRING>>");
  private static final List<String> WORDS =
      List.of(
          "null",
          "true",
          "\"\"",
          "\"72F\"",
          "\"AAEC\"",
          "\"é\\n\\ud800\"",
          "\"2026-03-04\"",
          "\"2026-03-04 07:15:09Z\"",
          "\"2026-03-04T07:15\"",
          "\"{\\\"a\\\":1}\"",
          "1772608509",
          "1772608509420.5",
          "-9223372036854775808",
          "0e999999",
          "1e-999999",
          "\"1e99999\"",
          "\"NaN\"",
          "\"-_8\"",
          "1e39",
          "\"true\"");
  private static final List<FitRules> RULES =
      List.of(
          FitRules.NO_ROUTE,
          FitRules.PLAIN_ROUTE,
          new FitRules(
              true,
              new TimeRules(
                  null,
                  EpochUnit.SECONDS,
                  TimePattern.of("yyyy[MMdd]"),
                  ZoneId.of("Europe/Berlin")),
              true,
              Set.of()));

  /** The reasons for refusing a row that Zerobus would take. */
  private static final Pattern STORED_WRONGLY =
      Pattern.compile(
          "^two fields|is (FLOAT|DOUBLE),.* out of range|is (DATE|TIMESTAMP\\w*), and '\"?-?\\d");

  private static Fitter fitter;
  private final Random random = new Random(SEED);

  @BeforeAll
  static void open() throws IOException {
    fitter = new Fitter();
  }

  @AfterAll
  static void close() throws IOException {
    fitter.close();
  }

  @Test
  void whatPassesIsAcceptedAndWhatIsAcceptedPasses() {
    int passed = 0;
    int refused = 0;
    for (String columns : tables()) {
      StandInSchema judge = StandInSchema.parse(columns);
      for (int i = 0; i < 600; i++) {
        String row = object(0);
        FitRules rules = pick(RULES);
        try {
          String sent =
              new String(
                  fitter.fit(fitter.schema(columns), Fitter.draft(row, rules)).row().json(), UTF_8);
          assertThat(judge.fault(sent)).as("%s as %s in %s", row, sent, columns).isNull();
          passed++;
        } catch (UnfitException e) {
          refused++;
          if (!rules.routed() && !STORED_WRONGLY.matcher(e.reason()).find()) {
            assertThat(judge.fault(row)).as("%s in %s: %s", row, columns, e.reason()).isNotNull();
          }
        }
      }
    }
    assertThat(List.of(passed, refused)).allMatch(count -> count > 2000);
  }

  @Test
  void damagedBytesAreAtWorstUnfit() {
    List<String> tables = tables();
    int unfit = 0;
    for (int i = 0; i < 30_000; i++) {
      byte[] row = object(0).getBytes(UTF_8);
      row[random.nextInt(row.length)] =
          (byte)
              (random.nextBoolean() ? random.nextInt(256) : "{}[],:\"\0".charAt(random.nextInt(8)));
      row = random.nextInt(4) == 0 ? Arrays.copyOf(row, random.nextInt(row.length)) : row;
      try {
        fitter.fit(
            fitter.schema(pick(tables)),
            Fitter.draft(row, pick(RULES), JsonFormat.JSON, Instant.EPOCH));
      } catch (UnfitException e) {
        unfit++;
      }
    }
    assertThat(unfit).isBetween(10_000, 29_900);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TINYINT",
        "INT",
        "BIGINT",
        "FLOAT",
        "DOUBLE",
        "DECIMAL(12,3)",
        "DECIMAL(38,20)",
        "STRING",
        "VARIANT"
      })
  void aNumberKeepsItsValue(String type) {
    int passed = 0;
    for (int i = 0; i < 3000; i++) {
      String number = number();
      String row = "{\"a\":" + (random.nextBoolean() ? number : "\"" + number + "\"") + "}";
      try {
        String sent =
            new String(
                fitter.fit(fitter.schema("a " + type), Fitter.draft(row, pick(RULES))).row().json(),
                UTF_8);
        assertThat(new BigDecimal(sent.replaceAll("[{}a:\"\\\\]", "")))
            .as(row)
            .isEqualByComparingTo(number);
        passed++;
      } catch (UnfitException e) {
        assertThat(e.reason()).containsAnyOf("out of range", "a fraction", "rounded");
      }
    }
    assertThat(passed).isGreaterThan(100);
  }

  private List<String> tables() {
    List<String> tables = new ArrayList<>();
    for (String type : TYPES) {
      tables.add("a " + type + ", b " + pick(TYPES) + ", hw_id STRING");
      tables.add("a " + type + " NOT NULL, b " + pick(TYPES) + ", rest VARIANT RESCUE");
    }
    return tables;
  }

  private String object(int depth) {
    return Stream.of("a", "b", "B", "x", "hw_id", "rest")
        .filter(name -> random.nextInt(10) < (name.equals("a") ? 9 : 1))
        .map(
            name -> space() + "\"" + name + "\"" + space() + ":" + space() + value(depth) + space())
        .collect(Collectors.joining(",", "{", "}"));
  }

  private String value(int depth) {
    return switch (random.nextInt(depth < 2 ? 7 : 5)) {
      case 0, 1 -> pick(WORDS);
      case 2, 3 -> number();
      case 4 -> "\"" + number() + "\"";
      case 5 -> object(depth + 1);
      default ->
          Stream.generate(() -> value(depth + 1))
              .limit(random.nextInt(3))
              .collect(Collectors.joining(", ", "[", "]"));
    };
  }

  private String number() {
    return (random.nextLong() >> random.nextInt(64))
        + pick(
            List.of("", "", "", ".0", ".000", "." + random.nextInt(1000), ".10000000000000000001"))
        + pick(List.of("", "", "", "e" + (random.nextInt(30) - 15)));
  }

  private String space() {
    return pick(List.of("", "", " ", "\r\n\t"));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
