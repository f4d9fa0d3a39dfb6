package io.headwater.core.expression;

import static com.ezylang.evalex.operators.OperatorIfc.OPERATOR_PRECEDENCE_ADDITIVE;
import static com.ezylang.evalex.operators.OperatorIfc.OPERATOR_PRECEDENCE_AND;
import static com.ezylang.evalex.operators.OperatorIfc.OPERATOR_PRECEDENCE_COMPARISON;
import static com.ezylang.evalex.operators.OperatorIfc.OPERATOR_PRECEDENCE_EQUALITY;
import static com.ezylang.evalex.operators.OperatorIfc.OPERATOR_PRECEDENCE_MULTIPLICATIVE;
import static com.ezylang.evalex.operators.OperatorIfc.OPERATOR_PRECEDENCE_OR;
import static com.ezylang.evalex.operators.OperatorIfc.OPERATOR_PRECEDENCE_UNARY;
import static io.headwater.core.expression.Operation.operator;
import static io.headwater.core.expression.Signature.Slot.ANY;
import static io.headwater.core.expression.Signature.Slot.BOOLEAN;
import static io.headwater.core.expression.Signature.Slot.NUMBER;
import static io.headwater.core.expression.Signature.Slot.SHARED;

import com.ezylang.evalex.EvaluationException;
import com.ezylang.evalex.config.MapBasedOperatorDictionary;
import com.ezylang.evalex.config.OperatorDictionaryIfc;
import java.math.BigDecimal;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** All the operators of expressions. */
final class Operators {
  static final Set<String> EQUAL = Set.of("==", "=");
  static final Set<String> UNEQUAL = Set.of("!=", "<>");
  static final Set<String> ORDERING = Set.of("<", "<=", ">", ">=");

  private static final Signature COMPARISON = Signature.of(BOOLEAN, SHARED, SHARED);
  private static final Signature ARITHMETIC = Signature.of(NUMBER, NUMBER, NUMBER);
  private static final Signature NEGATION = Signature.of(BOOLEAN, BOOLEAN);

  private Operators() {}

  static OperatorDictionaryIfc dictionary() {
    OperatorDictionaryIfc all = new MapBasedOperatorDictionary();
    Stream.of("||", "or")
        .forEach(name -> all.addOperator(name, logic(OPERATOR_PRECEDENCE_OR, true)));
    Stream.of("&&", "and")
        .forEach(name -> all.addOperator(name, logic(OPERATOR_PRECEDENCE_AND, false)));
    // As in SQL, `not a > 1` negates the comparison.
    all.addOperator("not", operator(OPERATOR_PRECEDENCE_AND + 1, NEGATION, in -> not(in.bool(0))));
    all.addOperator("!", operator(OPERATOR_PRECEDENCE_UNARY, NEGATION, in -> not(in.bool(0))));
    EQUAL.forEach(name -> all.addOperator(name, equality(Comparisons::equalsAny)));
    UNEQUAL.forEach(name -> all.addOperator(name, equality(in -> not(Comparisons.equalsAny(in)))));
    all.addOperator("<", ordering(order -> order < 0));
    all.addOperator("<=", ordering(order -> order <= 0));
    all.addOperator(">", ordering(order -> order > 0));
    all.addOperator(">=", ordering(order -> order >= 0));
    all.addOperator(
        "+",
        operator(
            OPERATOR_PRECEDENCE_ADDITIVE, Signature.of(SHARED, SHARED, SHARED), Operators::plus));
    all.addOperator(
        "-",
        operator(
            OPERATOR_PRECEDENCE_ADDITIVE,
            ARITHMETIC,
            in -> Arithmetic.fold(in, BigDecimal::subtract)));
    all.addOperator("*", multiplicative(in -> Arithmetic.fold(in, BigDecimal::multiply)));
    all.addOperator("/", multiplicative(Arithmetic::divide));
    all.addOperator("%", multiplicative(Arithmetic::remainder));
    Signature sign = Signature.of(NUMBER, NUMBER);
    all.addOperator("+", operator(OPERATOR_PRECEDENCE_UNARY, sign, in -> in.number(0)));
    all.addOperator("-", operator(OPERATOR_PRECEDENCE_UNARY, sign, Operators::negate));
    return all;
  }

  /** The meaning of {@code x == null} or {@code x != null}, which SQL's rule would make useless. */
  static Operation nullTest(boolean whenNull) {
    return operator(
        OPERATOR_PRECEDENCE_EQUALITY,
        Signature.of(BOOLEAN, ANY, ANY),
        in -> (in.isNull(0) && in.isNull(1)) == whenNull);
  }

  /** AND or OR. A side that has the deciding value settles it, even if the other is null. */
  private static Operation logic(int precedence, Boolean deciding) {
    Operation.Body body =
        in -> {
          if (deciding.equals(in.bool(0)) || deciding.equals(in.bool(1))) {
            return deciding;
          }
          return (in.bool(0) == null || in.bool(1) == null) ? null : not(deciding);
        };
    return operator(precedence, Signature.of(BOOLEAN, BOOLEAN, BOOLEAN), body).lazy();
  }

  private static Operation equality(Operation.Body body) {
    return operator(OPERATOR_PRECEDENCE_EQUALITY, COMPARISON, body);
  }

  private static Operation ordering(IntPredicate test) {
    return operator(OPERATOR_PRECEDENCE_COMPARISON, COMPARISON, in -> Comparisons.order(in, test));
  }

  private static Operation multiplicative(Operation.Body body) {
    return operator(OPERATOR_PRECEDENCE_MULTIPLICATIVE, ARITHMETIC, body);
  }

  private static @Nullable Boolean not(@Nullable Boolean value) {
    return value == null ? null : Boolean.valueOf(!value);
  }

  private static @Nullable Object plus(Operands operands) throws EvaluationException {
    return operands.shared() == ValueType.TEXT
        ? Functions.join(operands, Operands::text)
        : Arithmetic.fold(operands, BigDecimal::add);
  }

  private static @Nullable BigDecimal negate(Operands operands) throws EvaluationException {
    BigDecimal number = operands.number(0);
    return number == null ? null : number.negate();
  }
}
