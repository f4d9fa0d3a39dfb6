package io.headwater.core.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.json.JsonSlice;
import io.headwater.core.json.JsonText;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What expressions mean, and which are mistakes. */
class RouteExpressionTest {
  private static final String RECORD =
      """
      {"a":2,"b":"x","psi":100,"f":14.7,"on":true,"nil":null,"s":"14","big":9223372036854775807,
       "tank":{"level":3,"a b":4},"list":[5,{"v":6}],"flow-rate":7,"temp-1":8,"x.y":9,"E":1,
       "t":"2026-03-04T07:15:09Z","zero":0,"huge":1e99999999,"tiny":1e-99999999,"in":1,
       "past":1e99999999999,"pw":"s3cr3t"}\
      """;

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          psi * 0.0689 -> 6.89
          f * 2 -> 29.4
          0.1 + 0.2 -> 0.3
          psi * 1 -> 100
          big + 1 -> 9223372036854775808
          big * 0.001 -> 9223372036854775.807
          big / 1024 -> 9007199254740991.9990234375
          (psi-32)*5/9 -> 37.7777777777778
          1 / 3 * 3 -> 1
          FLOOR(1 / 3 * 3) -> 1
          a / 3 * 3 == a -> true
          big / 3 -> 3074457345618258602
          ROUND(a / 3, 20) -> 0.66666666666666666667
          round(2.5) + ROUND(-2.5) + ROUND(1250, -2) -> 1300
          -7 % a + CEILING(0.1) + ABS(-1) -> 1
          2 + 3 * 4 - 6 / 2 - 1 -> 10
          MIN(a, 1, psi) + MAX(a, psi) + SQRT(psi) + 0x10 -> 127
          BIT(a, 1) && !BIT(a, 0) && BIT(-1, 63) -> true
          a > 1 && b == 'x' -> true
          a > 1 and b = "x" AND NOT a <> 2 -> true
          a < 1 or not b != 'x' -> true
          a == 2 || a == 3 && a == 4 -> true
          not a > 5 and not (a > 1 and a > 5) -> true
          on == !false && a == 2.0 && a>-1 -> true
          tank.level + tank."a b" + list[0] + list[1].v -> 18
          record."flow-rate" + record['temp-1'] + x.y + E + in -> 26
          A -> null
          e -> null
          gone > 1 -> null
          gone != 1 -> null
          not (gone > 1) -> null
          nil < 1 -> null
          gone == gone -> null
          gone > 1 or a > 1 -> true
          gone > 1 or a > 5 -> null
          gone > 1 and a > 5 -> false
          gone * 2 -> null
          a.b.c -> null
          list[9] -> null
          IF(gone > 1, 1, 2) -> null
          CONCAT(b, gone) -> null
          gone == null && nil == NULL && null != a && tank != null -> true
          EXISTS(nil) && EXISTS(tank) && !exists(gone) -> true
          COALESCE(gone, nil, a, 0) -> 2
          IF(zero == 0, null, a / zero) -> null
          IS_NUMBER(b) && b > 1 -> false
          IS_TEXT(b) && IS_NUMBER(a) && !IS_TEXT(gone) -> true
          IN(b, 'w', 'x') && not IN(a, 1, 3) -> true
          IN(gone, 1) -> null
          NUMBER(s) + NUMBER(on) -> 15
          b + '-' + s -> "x-14"
          CONCAT(UPPER(b), a * 50, on, TRIM(' y '), TEXT(f)) -> "X100truey14.7"
          CONTAINS(t, 'T07') && STARTS_WITH(LOWER(t), '2026') && ENDS_WITH(t, 'Z') -> true
          t >= '2026-01-01' -> true
          """)
  void givesItsValue(String expression, String expected) throws ExpressionException {
    assertThat(valueOf(expression, RECORD)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          pw > 500 -> the field 'pw' is text, and > needs a number
          pw != 500 -> 'pw' is text
          not (pw == 500) -> 'pw' is text
          pw > a -> 'a' is a number, and > needs text
          s + 1 -> NUMBER() reads a number that is sent as text
          s + s -> 's' is text, and + needs a number
          s > t -> 's' spells a number
          a == '2' -> TEXT() makes text of it
          a && on -> 'a' is a number, and && needs true or false
          on == 1 -> 'on' is true or false
          on > on -> 'on' is true or false
          tank > 1 -> 'tank' is an object
          list -> 'list' is an array
          gone * pw -> 'pw' is text
          COALESCE(pw, 0) -> 'pw' is text
          NUMBER(pw) -> spells no number
          a / zero -> division by zero
          a % zero -> division by zero
          SQRT(-a) -> below zero
          huge + 1 -> 'huge' has more than 400 digits
          tiny + 1 -> 'tiny' has more than 400 digits
          past > 1 -> 'past' has more than 400 digits
          1e399 * psi -> the result of * has more than 400 digits
          ROUND(a, big) -> from -38 to 38
          BIT(f, 0) -> has a fraction
          temp-1 > 5 -> write record."temp-1"
          """)
  void failsWithAReasonThatQuotesNoValue(String expression, String reason) {
    assertThatThrownBy(() -> valueOf(expression, RECORD))
        .isInstanceOf(ExpressionException.class)
        .hasMessageContaining(reason)
        .hasMessageNotContaining("s3cr3t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          a > -> missing value after the operator at character 3
          a b > -> missing operator at character 3
          (a > 1 -> closing brace not found
          a[(0]) > 1 -> brackets do not pair up
          b == 'x -> closing quote not found
          2a > 1 -> missing operator
          a + 1 -> it gives a number
          1 > 2 -> reads no field
          1 < a < 5 -> x > 1 and x < 5
          !a > 1 -> not (x > 1)
          a == 1 || 2 -> write each comparison in full
          on && a == not b -> in brackets
          a > '500' -> without quotes
          a > null -> x == null
          "flow rate" > 5 -> record."flow rate"
          "b" == 'x' -> compares constants
          flow rate > 5 -> record."flow rate"
          switch:0.on -> record."flow rate"
          sw:on > 1 -> record."flow rate"
          flow-rate > 5 -> write record."flow-rate", or put spaces
          list.0 > 5 -> a[0]
          list[a] > 5 -> indexes from 0
          EXISTS('a') -> takes a field's name
          a === 1 -> write == or !=
          a => 1 -> write >=
          a > 1 & on -> write && or ||
          a is not null -> x != null
          a in (1, 2) -> IN(x, 1, 2)
          b in ['x'] -> IN(x, 1, 2)
          a between 1 and 5 -> x >= 1 and x <= 5
          b like 'x%' -> CONTAINS
          b.startsWith('x') -> no function 'startsWith'
          a > 1 ? on : false -> IF(
          a ^ 9999999 > 1 -> no power
          a > 1,5 -> decimal point
          a > 1e99999999 -> out of range
          a > 0x -> misspelled
          $.a > 1 -> by its name alone
          b == ‘x’ -> plain quotes
          FACT(a) > 1 -> no function 'FACT'; the functions are ABS,
          STR_MATCHES(b, 'x') -> no function
          CONTAINS(b, s) -> text in quotes
          ROUND() > 1 -> ROUND takes 1 or 2 values
          IF(on, 1, 'x') == a -> IF has a number beside text
          'x' + 1 == b -> CONCAT()
          """)
  void aMistakeIsFoundAtLoadAndNamesItsFix(String expression, String advice) {
    assertThatThrownBy(() -> RouteExpression.condition(expression))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(advice);
  }

  @Test
  void longInputsAreBoundedOrReadOnce() throws ExpressionException {
    String record = "{\"s\":\"" + "ß".repeat(1_000_000) + "\",\"n\":" + "7".repeat(1_000_000) + "}";
    assertThat(valueOf("UPPER(s) == 'x' || CONTAINS(s, 'ßx')", record)).isEqualTo("false");
    assertThatThrownBy(() -> valueOf("CONCAT(s, s)", record)).hasMessageContaining("65536");
    assertThatThrownBy(() -> valueOf("n > 1", record)).hasMessageContaining("400 digits");
    assertThatThrownBy(() -> RouteExpression.of("-".repeat(4000) + "a"))
        .hasMessageContaining("deep");
    assertThatThrownBy(() -> RouteExpression.of("a".repeat(5000))).hasMessageContaining("4096");
  }

  @Test
  void anObjectNamedRecordIsReadLikeAnyOther() throws ExpressionException {
    assertThat(valueOf("record.a + record.b", "{\"record\":{\"a\":1},\"a\":10,\"b\":2}"))
        .isEqualTo("3");
  }

  @Test
  void anyTextIsAMistakeOrHasAnOutcome() {
    List<String> words =
        List.of(
            ("a b on nil gone tank list huge zero 0 1.5 1e300 'x' \"1\" null true ( ( ) ) [ ] , . +"
                 + " - * / % < == != && or not ! IF( IN( COALESCE( ROUND( NUMBER( TEXT( SQRT( BIT("
                 + " e \\ 0x")
                .split(" "));
    Random random = new Random(1);
    int evaluated = 0;
    for (int i = 0; i < 15_000; i++) {
      String text =
          Stream.generate(() -> words.get(random.nextInt(words.size())))
              .limit(1 + random.nextInt(6))
              .collect(Collectors.joining(random.nextBoolean() ? " " : ""));
      RouteExpression expression;
      try {
        expression = RouteExpression.of(text);
      } catch (IllegalArgumentException mistake) {
        assertThat(mistake).as(text).isExactlyInstanceOf(IllegalArgumentException.class);
        continue;
      }
      try {
        assertThat(JsonText.isJson(expression.valueFor(fields(RECORD)).json().toString()))
            .as(text)
            .isTrue();
        evaluated++;
      } catch (ExpressionException outcome) {
        assertThat(outcome.reason()).as(text).isNotBlank();
      }
    }
    assertThat(evaluated).isGreaterThan(500);
  }

  private static String valueOf(String expression, String record) throws ExpressionException {
    return RouteExpression.of(expression).valueFor(fields(record)).json().toString();
  }

  private static FieldSource fields(String record) {
    return new RecordFields(JsonSlice.of(record), key -> null, false);
  }
}
