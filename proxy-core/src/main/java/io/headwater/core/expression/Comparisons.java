package io.headwater.core.expression;

import com.ezylang.evalex.EvaluationException;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.value.NumberSyntax;
import java.math.BigDecimal;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Compares operands of one type. A comparison with null is null. */
final class Comparisons {
  private Comparisons() {}

  /** Whether the first operand equals any of the others. */
  static @Nullable Boolean equalsAny(Operands operands) throws EvaluationException {
    boolean isUnknown = false;
    for (int other = 1; other < operands.count(); other++) {
      Integer order = compare(operands, other, false);
      if (order != null && order == 0) {
        return true;
      }
      isUnknown |= order == null;
    }
    return isUnknown ? null : Boolean.FALSE;
  }

  static @Nullable Boolean order(Operands operands, IntPredicate test) throws EvaluationException {
    Integer order = compare(operands, 1, true);
    return order == null ? null : Boolean.valueOf(test.test(order));
  }

  private static @Nullable Integer compare(Operands operands, int other, boolean isOrdering)
      throws EvaluationException {
    ValueType type = operands.shared();
    if (type == ValueType.ANY) {
      if (operands.scalar(0) == null || operands.scalar(other) == null) {
        return null;
      }
      type = typeOfFields(operands, other, isOrdering);
    }
    if (type == ValueType.TEXT) {
      return compareTexts(operands, other, isOrdering);
    } else if (type == ValueType.BOOLEAN && !isOrdering) {
      Boolean left = operands.bool(0);
      Boolean right = operands.bool(other);
      return left == null || right == null ? null : Integer.valueOf(left.compareTo(right));
    }
    BigDecimal left = operands.number(0);
    BigDecimal right = operands.number(other);
    Evaluation evaluation = operands.evaluation();
    return left == null || right == null
        ? null
        : Integer.valueOf(evaluation.settle(left).compareTo(evaluation.settle(right)));
  }

  private static @Nullable Integer compareTexts(Operands operands, int other, boolean isOrdering)
      throws EvaluationException {
    String left = operands.text(0);
    String right = operands.text(other);
    if (left == null || right == null) {
      return null;
    }
    // As text, 9 comes after 10.
    if (isOrdering && (spellsNumber(left) || spellsNumber(right))) {
      throw operands.failure(
          operands.describe(spellsNumber(left) ? 0 : other)
              + " spells a number, and would be ordered as text; NUMBER() reads it");
    }
    return left.compareTo(right);
  }

  static boolean spellsNumber(String text) {
    return NumberSyntax.FOR_DECLARED_COLUMN.matches(text.strip());
  }

  /**
   * The type by which to compare two fields: that of one which is no cell, else what both spell.
   */
  private static ValueType typeOfFields(Operands operands, int other, boolean isOrdering)
      throws EvaluationException {
    FieldValue left = operands.field(0);
    FieldValue right = operands.field(other);
    if (left == null || right == null) {
      return ValueType.ANY;
    } else if (!left.isCell() || !right.isCell()) {
      return typeOf(left.isCell() ? right.json() : left.json());
    }
    ValueType first = typeOf(left.asTyped());
    ValueType second = typeOf(right.asTyped());
    if (isOrdering) {
      return first == ValueType.TEXT && second == ValueType.TEXT ? first : ValueType.NUMBER;
    }
    // Two codes, such as 007 and 07, differ although they spell one number.
    boolean areCodes = left.json().isString() && right.json().isString();
    return first == second && !areCodes ? first : ValueType.TEXT;
  }

  private static ValueType typeOf(JsonSlice json) {
    return json.isString()
        ? ValueType.TEXT
        : json.isBoolean() ? ValueType.BOOLEAN : ValueType.NUMBER;
  }
}
