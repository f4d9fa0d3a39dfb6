package io.headwater.core.expression;

import com.ezylang.evalex.EvaluationException;

/** An expression has no value for a record. The reason names fields and types, and no value. */
public final class ExpressionException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String reason;

  ExpressionException(EvaluationException failure) {
    super(failure.getMessage(), null, false, false);
    this.reason = String.valueOf(failure.getMessage());
  }

  public String reason() {
    return reason;
  }
}
