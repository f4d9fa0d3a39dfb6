package io.headwater.core.expression;

import com.ezylang.evalex.Expression;
import com.ezylang.evalex.data.EvaluationValue;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** One evaluation of an expression, for one record. One thread uses it. */
final class Evaluation extends Expression {
  /** The digits to which a quotient or a root with no end is worked out. */
  static final MathContext WORKING = new MathContext(68, RoundingMode.HALF_EVEN);

  /** Fewer than {@link #WORKING}, so that 1 / 3 * 3 compares and rounds as 1. */
  private static final MathContext SETTLED = new MathContext(60, RoundingMode.HALF_EVEN);

  /** An inexact result is cut to what a DOUBLE column keeps. */
  private static final int SHOWN_DIGITS = 15;

  /** A result with at most the digits of a DECIMAL column was exact, or was rounded on purpose. */
  private static final int DECIMAL_DIGITS = 38;

  private final FieldSource record;
  private final @Nullable EvaluationValue[] fields;
  private boolean isInexact;

  Evaluation(String text, FieldSource record, int fieldCount) {
    super(text, ExpressionSyntax.CONFIGURATION);
    this.record = record;
    this.fields = new EvaluationValue[fieldCount];
  }

  /** The value of the expression's field at an index. The record is searched once for each. */
  EvaluationValue field(int index, FieldName name) {
    EvaluationValue known = fields[index];
    if (known == null) {
      FieldValue value = record.find(name);
      known =
          value == null
              ? EvaluationValue.NULL_VALUE
              : EvaluationValue.binaryValue(new Operands.Field(name, value));
      fields[index] = known;
    }
    return known;
  }

  boolean has(FieldName name) {
    return record.find(name) != null;
  }

  void noteInexact() {
    isInexact = true;
  }

  /** The number without the error that inexact steps leave in its last digits. */
  BigDecimal settle(BigDecimal number) {
    return isInexact ? number.round(SETTLED) : number;
  }

  /** The number as JSON, with no exponent and no needless zero. */
  String show(BigDecimal number) {
    BigDecimal shown = settle(number).stripTrailingZeros();
    if (isInexact && shown.precision() > DECIMAL_DIGITS) {
      int digits = Math.max(SHOWN_DIGITS, shown.precision() - shown.scale());
      shown = shown.round(new MathContext(digits, RoundingMode.HALF_EVEN)).stripTrailingZeros();
    }
    return shown.toPlainString();
  }
}
