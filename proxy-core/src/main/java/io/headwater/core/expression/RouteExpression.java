package io.headwater.core.expression;

import static com.google.common.base.Preconditions.checkArgument;

import com.ezylang.evalex.EvaluationException;
import com.ezylang.evalex.parser.ASTNode;
import io.headwater.core.json.JsonSlice;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A checked expression over a record's fields. Immutable. Two with the same text are equal. */
public final class RouteExpression {
  private static final FieldValue TRUE = FieldValue.typed(JsonSlice.of("true"));
  private static final FieldValue FALSE = FieldValue.typed(JsonSlice.of("false"));

  private final String text;
  private final ASTNode tree;
  private final ValueType type;
  private final List<FieldName> fields;

  private RouteExpression(String text) {
    ExpressionCompiler compiler = new ExpressionCompiler(text);
    ExpressionCompiler.Typed compiled = compiler.compile(ExpressionSyntax.parse(text));
    this.text = text;
    this.tree = compiled.node();
    this.type = compiled.type();
    this.fields = compiler.fields();
  }

  /** Throws IllegalArgumentException, with advice, if the text has a mistake. */
  public static RouteExpression of(String text) {
    return new RouteExpression(text);
  }

  /** Like {@link #of}, for an expression that must be true or false, and depend on the record. */
  public static RouteExpression condition(String text) {
    RouteExpression condition = of(text);
    checkArgument(
        condition.type == ValueType.BOOLEAN || condition.type == ValueType.ANY,
        "it gives %s, and a condition must be true or false; compare it, as in level > 5",
        condition.type.description());
    checkArgument(
        !condition.fields.isEmpty(), "it reads no field, so all records would fare alike");
    return condition;
  }

  public String text() {
    return text;
  }

  /** The type of its values. */
  public ValueType type() {
    return type;
  }

  /** The fields that it reads, each once. */
  public List<FieldName> fields() {
    return fields;
  }

  /** Whether it reads a column by its plain name. */
  public boolean reads(String column) {
    for (FieldName field : fields) {
      if (field.isColumn(column)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a condition is true. One that is null, as for a missing field, is not. */
  public boolean holdsFor(FieldSource record) throws ExpressionException {
    try {
      return Boolean.TRUE.equals(evaluate(record).bool(0));
    } catch (EvaluationException e) {
      throw new ExpressionException(e);
    }
  }

  /**
   * The value, which is never an object or an array. A field that is only passed on keeps both
   * readings.
   */
  public FieldValue valueFor(FieldSource record) throws ExpressionException {
    try {
      Operands result = evaluate(record);
      Object value = result.scalar(0);
      if (value instanceof BigDecimal number) {
        return FieldValue.typed(JsonSlice.of(result.evaluation().show(number)));
      } else if (value instanceof String string) {
        return FieldValue.typed(JsonSlice.string(string));
      } else if (value instanceof Boolean bool) {
        return bool ? TRUE : FALSE;
      }
      return value == null ? FieldValue.NULL : (FieldValue) value;
    } catch (EvaluationException e) {
      throw new ExpressionException(e);
    }
  }

  /** The values that it reads, for an operator who tries a sample. It is not fit for a log. */
  public String describeFields(FieldSource record) {
    return fields.stream()
        .map(
            name -> {
              FieldValue value = record.find(name);
              return name + " is " + (value == null ? "missing" : value.json());
            })
        .collect(Collectors.joining(", "));
  }

  private Operands evaluate(FieldSource record) throws EvaluationException {
    Evaluation evaluation = new Evaluation(text, record, fields.size());
    return Operands.ofResult(evaluation, evaluation.evaluateSubtree(tree));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RouteExpression that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }
}
