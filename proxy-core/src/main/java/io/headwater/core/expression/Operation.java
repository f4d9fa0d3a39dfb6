package io.headwater.core.expression;

import com.ezylang.evalex.EvaluationException;
import com.ezylang.evalex.Expression;
import com.ezylang.evalex.config.ExpressionConfiguration;
import com.ezylang.evalex.data.EvaluationValue;
import com.ezylang.evalex.functions.FunctionIfc;
import com.ezylang.evalex.functions.FunctionParameterDefinition;
import com.ezylang.evalex.operators.OperatorIfc;
import com.ezylang.evalex.parser.Token;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operator or a function as EvalEx calls it, with the types that it takes.
 *
 * @param precedence 0 for a function
 * @param isLazy whether an operand is evaluated only if the body asks for it
 * @param shared the type that the compiler found for the {@link Signature.Slot#SHARED} operands
 */
record Operation(Signature signature, int precedence, boolean isLazy, ValueType shared, Body body)
    implements OperatorIfc, FunctionIfc {
  private static final FunctionParameterDefinition PARAMETER =
      FunctionParameterDefinition.builder().name("value").isVarArg(true).build();

  @FunctionalInterface
  interface Body {
    /** Returns a BigDecimal, a String, a Boolean, an EvaluationValue or null. */
    @Nullable Object apply(Operands operands) throws EvaluationException;
  }

  static Operation operator(int precedence, Signature signature, Body body) {
    return new Operation(signature, precedence, false, ValueType.ANY, body);
  }

  static Operation function(Signature signature, Body body) {
    return operator(0, signature, body);
  }

  Operation lazy() {
    return new Operation(signature, precedence, true, shared, body);
  }

  Operation sharing(ValueType type) {
    return new Operation(signature, precedence, isLazy, type, body);
  }

  @Override
  public EvaluationValue evaluate(Expression expression, Token token, EvaluationValue... values)
      throws EvaluationException {
    Operands operands = new Operands((Evaluation) expression, token, shared, values);
    Object result = body.apply(operands);
    if (result instanceof Boolean bool) {
      return EvaluationValue.booleanValue(bool);
    } else if (result instanceof BigDecimal number) {
      if (!Arithmetic.isInRange(number)) {
        throw operands.failure("the result of " + token.getValue() + Arithmetic.OUT_OF_RANGE);
      }
      return EvaluationValue.numberValue(number);
    } else if (result instanceof String text) {
      return EvaluationValue.stringValue(text);
    }
    return result == null ? EvaluationValue.NULL_VALUE : (EvaluationValue) result;
  }

  @Override
  public int getPrecedence() {
    return precedence;
  }

  @Override
  public int getPrecedence(ExpressionConfiguration configuration) {
    return precedence;
  }

  @Override
  public boolean isLeftAssociative() {
    return isInfix();
  }

  @Override
  public boolean isPrefix() {
    return signature.operands().size() == 1;
  }

  @Override
  public boolean isPostfix() {
    return false;
  }

  @Override
  public boolean isInfix() {
    return !isPrefix();
  }

  @Override
  public boolean isOperandLazy() {
    return isLazy;
  }

  @Override
  public boolean isParameterLazy(int index) {
    return isLazy;
  }

  /** To EvalEx a function takes any number of operands. The compiler checks, and says how many. */
  @Override
  public List<FunctionParameterDefinition> getFunctionParameterDefinitions() {
    return List.of(PARAMETER);
  }

  @Override
  public boolean hasVarArgs() {
    return true;
  }

  @Override
  public void validatePreEvaluation(Token token, EvaluationValue... values) {}
}
