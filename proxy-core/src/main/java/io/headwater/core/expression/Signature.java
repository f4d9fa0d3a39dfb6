package io.headwater.core.expression;

import java.util.List;

/**
 * The types that an operation takes and gives.
 *
 * @param fewest how many operands it needs
 * @param most how many it takes; any past the listed ones are like the last
 */
record Signature(Slot result, List<Slot> operands, int fewest, int most) {
  enum Slot {
    NUMBER(ValueType.NUMBER),
    TEXT(ValueType.TEXT),
    BOOLEAN(ValueType.BOOLEAN),
    ANY(ValueType.ANY),
    /** Any type, if it is the same in all such slots. */
    SHARED(ValueType.ANY),
    /** Text that the expression spells out. */
    QUOTED(ValueType.TEXT),
    /** A field's name. */
    FIELD(ValueType.ANY);

    final ValueType type;

    Slot(ValueType type) {
      this.type = type;
    }
  }

  static Signature of(Slot result, Slot... operands) {
    return new Signature(result, List.of(operands), operands.length, operands.length);
  }

  Signature orMore() {
    return new Signature(result, operands, fewest, Integer.MAX_VALUE);
  }

  Signature lastOptional() {
    return new Signature(result, operands, fewest - 1, most);
  }

  Slot slot(int index) {
    return operands.get(Math.min(index, operands.size() - 1));
  }

  String describeCount() {
    String more = most == fewest ? "" : most == Integer.MAX_VALUE ? " or more" : " or " + most;
    return fewest + more + (most == 1 ? " value" : " values");
  }
}
