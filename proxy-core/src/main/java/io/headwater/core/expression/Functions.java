package io.headwater.core.expression;

import static io.headwater.core.expression.Operation.function;
import static io.headwater.core.expression.Signature.Slot.ANY;
import static io.headwater.core.expression.Signature.Slot.BOOLEAN;
import static io.headwater.core.expression.Signature.Slot.FIELD;
import static io.headwater.core.expression.Signature.Slot.NUMBER;
import static io.headwater.core.expression.Signature.Slot.QUOTED;
import static io.headwater.core.expression.Signature.Slot.SHARED;
import static io.headwater.core.expression.Signature.Slot.TEXT;

import com.ezylang.evalex.EvaluationException;
import com.ezylang.evalex.config.FunctionDictionaryIfc;
import com.ezylang.evalex.config.MapBasedFunctionDictionary;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.BiPredicate;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** All the functions of expressions. Their names may be written in any letter case. */
final class Functions {
  /** The longest text that joining may make, since computed columns can build on one another. */
  private static final int MAX_JOINED_CHARS = 65_536;

  @FunctionalInterface
  interface TextReader {
    @Nullable String read(Operands operands, int index) throws EvaluationException;
  }

  private Functions() {}

  static FunctionDictionaryIfc dictionary() {
    FunctionDictionaryIfc all = new MapBasedFunctionDictionary();
    all.addFunction("EXISTS", function(Signature.of(BOOLEAN, FIELD), in -> in.field(0) != null));
    all.addFunction("IS_NUMBER", function(Signature.of(BOOLEAN, FIELD), Functions::isNumber));
    all.addFunction("IS_TEXT", function(Signature.of(BOOLEAN, FIELD), Functions::isText));
    all.addFunction(
        "IF", function(Signature.of(SHARED, BOOLEAN, SHARED, SHARED), Functions::choose).lazy());
    all.addFunction(
        "COALESCE",
        function(Signature.of(SHARED, SHARED, SHARED).orMore(), Functions::coalesce).lazy());
    all.addFunction(
        "IN", function(Signature.of(BOOLEAN, SHARED, SHARED).orMore(), Comparisons::equalsAny));
    addForNumbers(all);
    addForText(all);
    return all;
  }

  private static void addForNumbers(FunctionDictionaryIfc all) {
    Signature one = Signature.of(NUMBER, NUMBER);
    Signature two = Signature.of(NUMBER, NUMBER, NUMBER);
    all.addFunction("NUMBER", function(Signature.of(NUMBER, ANY), Functions::toNumber));
    all.addFunction("ABS", function(one, Functions::abs));
    all.addFunction("SQRT", function(one, Arithmetic::squareRoot));
    all.addFunction("MIN", function(two.orMore(), in -> Arithmetic.fold(in, BigDecimal::min)));
    all.addFunction("MAX", function(two.orMore(), in -> Arithmetic.fold(in, BigDecimal::max)));
    all.addFunction(
        "ROUND", function(two.lastOptional(), in -> Arithmetic.round(in, RoundingMode.HALF_UP)));
    all.addFunction("FLOOR", function(one, in -> Arithmetic.round(in, RoundingMode.FLOOR)));
    all.addFunction("CEILING", function(one, in -> Arithmetic.round(in, RoundingMode.CEILING)));
    all.addFunction("BIT", function(Signature.of(BOOLEAN, NUMBER, NUMBER), Arithmetic::bit));
  }

  private static void addForText(FunctionDictionaryIfc all) {
    all.addFunction("TEXT", function(Signature.of(TEXT, ANY), in -> toText(in, 0)));
    all.addFunction(
        "CONCAT",
        function(Signature.of(TEXT, ANY, ANY).orMore(), in -> join(in, Functions::toText)));
    all.addFunction("LOWER", change(text -> eachCharacter(text, Character::toLowerCase)));
    all.addFunction("UPPER", change(text -> eachCharacter(text, Character::toUpperCase)));
    all.addFunction("TRIM", change(String::strip));
    // A search for one field in another would take quadratic time.
    all.addFunction("CONTAINS", search(QUOTED, String::contains));
    all.addFunction("STARTS_WITH", search(TEXT, String::startsWith));
    all.addFunction("ENDS_WITH", search(TEXT, String::endsWith));
  }

  static @Nullable String join(Operands operands, TextReader reader) throws EvaluationException {
    StringBuilder joined = new StringBuilder();
    boolean hasNull = false;
    for (int i = 0; i < operands.count(); i++) {
      String next = reader.read(operands, i);
      if (next == null) {
        hasNull = true;
      } else if (joined.length() + next.length() > MAX_JOINED_CHARS) {
        throw operands.failure("the joined text has more than " + MAX_JOINED_CHARS + " characters");
      } else {
        joined.append(next);
      }
    }
    return hasNull ? null : joined.toString();
  }

  private static boolean isNumber(Operands operands) throws EvaluationException {
    FieldValue field = operands.field(0);
    return field != null && field.asTyped().isNumber();
  }

  private static boolean isText(Operands operands) throws EvaluationException {
    FieldValue field = operands.field(0);
    return field != null && field.asTyped().isString();
  }

  private static @Nullable Object choose(Operands operands) throws EvaluationException {
    Boolean condition = operands.bool(0);
    return condition == null ? null : operands.asShared(condition ? 1 : 2);
  }

  private static @Nullable Object coalesce(Operands operands) throws EvaluationException {
    for (int i = 0; i < operands.count(); i++) {
      if (!operands.isNull(i)) {
        return operands.asShared(i);
      }
    }
    return null;
  }

  private static @Nullable BigDecimal abs(Operands operands) throws EvaluationException {
    BigDecimal number = operands.number(0);
    return number == null ? null : number.abs();
  }

  private static @Nullable BigDecimal toNumber(Operands operands) throws EvaluationException {
    Object value = operands.scalar(0);
    if (value instanceof FieldValue field && field.asTyped().isBoolean()) {
      value = operands.bool(0);
    } else if (value instanceof FieldValue field && field.asTyped().isString()) {
      value = field.asWritten();
    }
    if (value instanceof Boolean bool) {
      return bool ? BigDecimal.ONE : BigDecimal.ZERO;
    } else if (!(value instanceof String text)) {
      return operands.number(0);
    } else if (Comparisons.spellsNumber(text)) {
      return operands.parse(0, text.strip());
    }
    throw operands.failure(operands.describe(0) + " is text that spells no number");
  }

  private static @Nullable String toText(Operands operands, int index) throws EvaluationException {
    Object value = operands.scalar(index);
    if (value instanceof BigDecimal number) {
      return operands.evaluation().show(number);
    } else if (value instanceof FieldValue field) {
      return field.asWritten();
    }
    return value == null ? null : value.toString();
  }

  private static Operation change(UnaryOperator<String> change) {
    return function(
        Signature.of(TEXT, TEXT),
        in -> {
          String text = in.text(0);
          return text == null ? null : change.apply(text);
        });
  }

  /** String's own changes of case take quadratic time on a text full of ß or İ. */
  private static String eachCharacter(String text, IntUnaryOperator change) {
    StringBuilder changed = new StringBuilder(text.length());
    text.codePoints().map(change).forEach(changed::appendCodePoint);
    return changed.toString();
  }

  private static Operation search(Signature.Slot sought, BiPredicate<String, String> test) {
    return function(
        Signature.of(BOOLEAN, TEXT, sought),
        in -> {
          String text = in.text(0);
          String part = in.text(1);
          return (text == null || part == null) ? null : Boolean.valueOf(test.test(text, part));
        });
  }
}
