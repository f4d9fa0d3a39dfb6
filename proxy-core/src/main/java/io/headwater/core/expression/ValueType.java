package io.headwater.core.expression;

/** The type of a part of an expression, as far as its text shows. */
public enum ValueType {
  NUMBER("a number"),
  TEXT("text"),
  BOOLEAN("true or false"),
  /** Only a record shows the type, as of a field. */
  ANY("a single value");

  private final String description;

  ValueType(String description) {
    this.description = description;
  }

  String description() {
    return description;
  }
}
