package io.headwater.core.expression;

import com.ezylang.evalex.EvaluationException;
import com.ezylang.evalex.data.EvaluationValue;
import com.ezylang.evalex.parser.Token;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.text.Text;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * The operands of one call, each read as the type that its operation needs. The compiler has
 * checked all but fields, so only a field can have the wrong type. Java's null stands for null.
 *
 * @param shared see {@link Operation#shared}
 */
record Operands(Evaluation evaluation, Token token, ValueType shared, EvaluationValue[] values) {
  private static final Token RESULT = new Token(1, "the result", Token.TokenType.FUNCTION);

  /** A field that the record has. It gets its type from the operation that reads it. */
  record Field(FieldName name, FieldValue value) {}

  /** A failure is an ordinary outcome, and would be slow with a stack trace. */
  private static final class Failure extends EvaluationException {
    private static final long serialVersionUID = 1L;

    Failure(Token token, String reason) {
      super(token, reason);
    }

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  static Operands ofResult(Evaluation evaluation, EvaluationValue result) {
    return new Operands(evaluation, RESULT, ValueType.ANY, new EvaluationValue[] {result});
  }

  int count() {
    return values.length;
  }

  /** The operand, which a lazy operation evaluates here. */
  EvaluationValue value(int index) throws EvaluationException {
    if (values[index].isExpressionNode()) {
      values[index] = evaluation.evaluateSubtree(values[index].getExpressionNode());
    }
    return values[index];
  }

  /** The operand if it is a field that the record has. */
  @Nullable FieldValue field(int index) throws EvaluationException {
    return value(index).getValue() instanceof Field field ? field.value() : null;
  }

  boolean isNull(int index) throws EvaluationException {
    FieldValue field = field(index);
    return field == null ? value(index).isNullValue() : field.isNull();
  }

  @Nullable BigDecimal number(int index) throws EvaluationException {
    if (!(value(index).getValue() instanceof Field field)) {
      return (BigDecimal) value(index).getValue();
    }
    JsonSlice json = field.value().asTyped();
    if (json.isNumber()) {
      return parse(index, json.toString());
    } else if (json.isArray() && field.value().isCell()) {
      throw failure(
          describe(index) + " may have decimals or thousands: set decimal_mark to \",\" or \".\"");
    } else if (!json.isNull()) {
      throw wrongType(index, ValueType.NUMBER);
    }
    return null;
  }

  @Nullable String text(int index) throws EvaluationException {
    if (!(value(index).getValue() instanceof Field field)) {
      return (String) value(index).getValue();
    }
    FieldValue value = field.value();
    if (value.json().isNull() && value.alternate() == null) {
      return null;
    } else if (!value.json().isString() && !value.isCell()) {
      throw wrongType(index, ValueType.TEXT);
    }
    return value.asWritten();
  }

  @Nullable Boolean bool(int index) throws EvaluationException {
    if (!(value(index).getValue() instanceof Field field)) {
      return (Boolean) value(index).getValue();
    }
    JsonSlice json = field.value().asTyped();
    if (!json.isBoolean() && !json.isNull()) {
      throw wrongType(index, ValueType.BOOLEAN);
    }
    return json.isNull() ? null : Boolean.valueOf(json.length() == "true".length());
  }

  /** The operand with the type that it has. A field comes as its {@link FieldValue}. */
  @Nullable Object scalar(int index) throws EvaluationException {
    FieldValue field = field(index);
    if (field == null) {
      return value(index).getValue();
    } else if (field.json().isObject() || field.json().isArray()) {
      throw wrongType(index, ValueType.ANY);
    }
    return field.json().isNull() && field.alternate() == null ? null : field;
  }

  /** The operand as the {@link #shared} type, for an operation that passes it on. */
  @Nullable Object asShared(int index) throws EvaluationException {
    return switch (shared) {
      case NUMBER -> number(index);
      case TEXT -> text(index);
      case BOOLEAN -> bool(index);
      case ANY -> value(index);
    };
  }

  /** Reads the text of an operand that spells a number. */
  BigDecimal parse(int index, String number) throws EvaluationException {
    BigDecimal value = Arithmetic.parse(number);
    if (value == null) {
      throw failure(describe(index) + Arithmetic.OUT_OF_RANGE);
    }
    return value;
  }

  String describe(int index) {
    return values[index].getValue() instanceof Field field
        ? "the field " + Text.quote(field.name().toString())
        : "a value of " + token.getValue();
  }

  EvaluationException failure(String reason) {
    return new Failure(token, reason);
  }

  private EvaluationException wrongType(int index, ValueType wanted) {
    FieldValue value = ((Field) values[index].getValue()).value();
    JsonSlice json = value.json();
    String found = json.isObject() ? "an object" : "an array";
    String advice = "";
    if (json.isString()) {
      found = ValueType.TEXT.description();
      boolean mayHelp = wanted == ValueType.NUMBER && !value.isCell();
      advice = mayHelp ? "; NUMBER() reads a number that is sent as text" : "";
    } else if (json.isNumber() || json.isBoolean()) {
      found = (json.isNumber() ? ValueType.NUMBER : ValueType.BOOLEAN).description();
      advice = wanted == ValueType.TEXT ? "; TEXT() makes text of it" : "";
    }
    return failure(
        "%s is %s, and %s needs %s%s"
            .formatted(describe(index), found, token.getValue(), wanted.description(), advice));
  }
}
