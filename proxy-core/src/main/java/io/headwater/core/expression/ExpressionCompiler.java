package io.headwater.core.expression;

import static com.google.common.base.Preconditions.checkArgument;

import com.ezylang.evalex.EvaluationException;
import com.ezylang.evalex.data.EvaluationValue;
import com.ezylang.evalex.parser.ASTNode;
import com.ezylang.evalex.parser.Token;
import com.ezylang.evalex.parser.Token.TokenType;
import io.headwater.core.expression.Signature.Slot;
import io.headwater.core.json.JsonPath;
import io.headwater.core.text.Text;
import io.headwater.core.value.NumberSyntax;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Checks the types in EvalEx's tree of one expression, and gives the tree that is evaluated. There
 * each constant is read already, and each path is one node. A mistake throws
 * IllegalArgumentException with advice.
 */
final class ExpressionCompiler {
  private static final int MAX_DEPTH = 200;
  private static final Pattern HYPHENATED = Pattern.compile("(?:-[\\p{L}\\d_]++)++(?![\\d.(])");
  private static final Pattern HEX = Pattern.compile("0[xX]\\p{XDigit}{1,32}");

  private final String text;
  private final List<FieldName> fields = new ArrayList<>();

  enum Origin {
    NULL,
    CONSTANT,
    FIELD,
    OPERATION
  }

  record Typed(ASTNode node, ValueType type, Origin origin) {
    boolean isQuoted() {
      return origin == Origin.CONSTANT && type == ValueType.TEXT;
    }
  }

  ExpressionCompiler(String text) {
    this.text = text;
  }

  /** The fields that the compiled tree reads. */
  List<FieldName> fields() {
    return List.copyOf(fields);
  }

  Typed compile(ASTNode tree) {
    return compile(tree, 0);
  }

  private Typed compile(ASTNode node, int depth) {
    checkArgument(depth < MAX_DEPTH, "it nests over %s deep; IN() takes a long list", MAX_DEPTH);
    Token token = node.getToken();
    return switch (token.getType()) {
      case NUMBER_LITERAL ->
          constant(token, ValueType.NUMBER, EvaluationValue.numberValue(number(token.getValue())));
      case STRING_LITERAL ->
          constant(token, ValueType.TEXT, EvaluationValue.stringValue(token.getValue()));
      case VARIABLE_OR_CONSTANT ->
          switch (token.getValue().toLowerCase(Locale.ROOT)) {
            case "true" -> constant(token, ValueType.BOOLEAN, EvaluationValue.TRUE);
            case "false" -> constant(token, ValueType.BOOLEAN, EvaluationValue.FALSE);
            case "null" -> leaf(token, ValueType.ANY, Origin.NULL, in -> null);
            default -> field(node);
          };
      case STRUCTURE_SEPARATOR, ARRAY_INDEX -> field(node);
      case PREFIX_OPERATOR, INFIX_OPERATOR, FUNCTION -> {
        List<Typed> operands = new ArrayList<>();
        node.getParameters().forEach(operand -> operands.add(compile(operand, depth + 1)));
        yield call(token, operands);
      }
      default -> throw new IllegalArgumentException("a value is missing, or a bracket is astray");
    };
  }

  private static BigDecimal number(String written) {
    if (HEX.matcher(written).matches()) {
      return new BigDecimal(new BigInteger(written.substring(2), 16));
    }
    checkArgument(
        NumberSyntax.FOR_DECLARED_COLUMN.matches(written),
        "a number is misspelled, or out of range");
    BigDecimal number = Arithmetic.parse(written);
    if (number == null) {
      throw new IllegalArgumentException("a number" + Arithmetic.OUT_OF_RANGE);
    }
    return number;
  }

  private static Typed constant(Token token, ValueType type, EvaluationValue value) {
    return leaf(token, type, Origin.CONSTANT, in -> value);
  }

  private static Typed leaf(Token token, ValueType type, Origin origin, Operation.Body body) {
    Operation read = Operation.function(Signature.of(Slot.ANY), body);
    Token call =
        new Token(token.getStartPosition(), token.getValue(), TokenType.FUNCTION, read, null);
    return new Typed(new ASTNode(call), type, origin);
  }

  private Typed field(ASTNode node) {
    List<String> keys = new ArrayList<>();
    Token last = addKeys(node, keys, 0);
    boolean isInRecord = keys.size() > 1 && keys.get(0).equals(FieldName.RECORD);
    String path = String.join(".", keys.subList(isInRecord ? 1 : 0, keys.size()));
    FieldName name = new FieldName(new JsonPath(path), isInRecord);
    if (!fields.contains(name)) {
      fields.add(name);
    }
    int index = fields.indexOf(name);
    FieldName lookalike = hyphenated(name, last);
    return leaf(last, ValueType.ANY, Origin.FIELD, in -> read(in, index, name, lookalike));
  }

  private static EvaluationValue read(
      Operands in, int index, FieldName name, @Nullable FieldName lookalike)
      throws EvaluationException {
    EvaluationValue value = in.evaluation().field(index, name);
    if (lookalike != null && value.isNullValue() && in.evaluation().has(lookalike)) {
      throw in.failure(
          "the record has the field %s, which reads as a subtraction; write record.\"%s\""
              .formatted(Text.quote(lookalike.toString()), lookalike));
    }
    return value;
  }

  /**
   * The field that may have been meant by a name with a hyphen and a number, such as temp-1. Most
   * such texts are subtractions, so only a record can tell.
   */
  private @Nullable FieldName hyphenated(FieldName name, Token last) {
    int end = last.getStartPosition() - 1 + last.getValue().length();
    Matcher rest = HYPHENATED.matcher(text).region(Math.min(end, text.length()), text.length());
    if (last.getType() != TokenType.VARIABLE_OR_CONSTANT || !rest.lookingAt()) {
      return null;
    }
    String whole = name + rest.group();
    checkArgument(
        Character.isDigit(rest.group().charAt(1)),
        "%s may be a name or a subtraction; write record.\"%s\", or put spaces round the -",
        whole,
        whole);
    return new FieldName(new JsonPath(whole), name.isInRecord());
  }

  /** Adds the keys of a path, and returns its last token. */
  private static Token addKeys(ASTNode node, List<String> keys, int depth) {
    Token token = node.getToken();
    if (token.getType() == TokenType.VARIABLE_OR_CONSTANT) {
      keys.add(token.getValue());
      return token;
    }
    boolean isIndex = token.getType() == TokenType.ARRAY_INDEX;
    checkArgument(
        (isIndex || token.getType() == TokenType.STRUCTURE_SEPARATOR) && depth < MAX_DEPTH,
        "a path begins with a field's name; %s",
        ExpressionSyntax.ODD_KEY);
    addKeys(node.getParameters().get(0), keys, depth + 1);
    Token key = node.getParameters().get(1).getToken();
    boolean isKey =
        switch (key.getType()) {
          case STRING_LITERAL -> true;
          case VARIABLE_OR_CONSTANT -> !isIndex;
          case NUMBER_LITERAL -> isIndex && key.getValue().matches("0|[1-9][0-9]*");
          default -> false;
        };
    checkArgument(
        isKey,
        "a path has only names, keys in quotes and indexes from 0, as in a.\"b c\"[0]; a function"
            + " is written before its values, as in LOWER(a)");
    keys.add(key.getValue());
    return key;
  }

  private static Typed call(Token token, List<Typed> operands) {
    String name = token.getValue();
    Operation operation =
        (Operation)
            (token.getType() == TokenType.FUNCTION
                ? token.getFunctionDefinition()
                : token.getOperatorDefinition());
    boolean isEquality = Operators.EQUAL.contains(name) || Operators.UNEQUAL.contains(name);
    boolean hasNull = operands.stream().anyMatch(operand -> operand.origin() == Origin.NULL);
    if (isEquality || Operators.ORDERING.contains(name) || name.equalsIgnoreCase("IN")) {
      checkComparison(name, operands, hasNull && !isEquality);
    }
    if (isEquality && hasNull) {
      operation = Operators.nullTest(Operators.EQUAL.contains(name));
    }
    Signature signature = operation.signature();
    ValueType shared = checkOperands(name, signature, operands);
    if (name.equals("+") && shared != ValueType.TEXT) {
      checkArgument(
          shared != ValueType.BOOLEAN, "+ needs numbers; NUMBER() makes 1 or 0 of a condition");
      // Two fields are added, and never joined: "14" + "1" must not give "141".
      shared = ValueType.NUMBER;
    }
    Operation bound = operation.sharing(shared);
    Token call = new Token(token.getStartPosition(), name, token.getType(), bound, bound);
    return new Typed(
        new ASTNode(call, operands.stream().map(Typed::node).toArray(ASTNode[]::new)),
        signature.result() == Slot.SHARED ? shared : signature.result().type,
        Origin.OPERATION);
  }

  private static void checkComparison(String name, List<Typed> operands, boolean isAlwaysNull) {
    checkArgument(!isAlwaysNull, "%s with null is never true; write x == null or x != null", name);
    checkArgument(
        operands.stream().noneMatch(Typed::isQuoted)
            || operands.stream()
                .anyMatch(one -> one.origin() == Origin.FIELD || one.origin() == Origin.OPERATION),
        "%s compares constants, since what is in quotes is text; %s",
        name,
        ExpressionSyntax.ODD_KEY);
    for (Typed operand : Operators.ORDERING.contains(name) ? operands : List.<Typed>of()) {
      checkArgument(
          operand.type() != ValueType.BOOLEAN,
          "%s cannot order true and false; write a range as x > 1 and x < 5, and not (x > 1) with"
              + " its brackets",
          name);
      checkArgument(
          !operand.isQuoted() || !Comparisons.spellsNumber(operand.node().getToken().getValue()),
          "%s would order a number as text; write the number without quotes",
          name);
    }
  }

  /** Returns the type of the {@link Slot#SHARED} operands, as far as any of them shows it. */
  private static ValueType checkOperands(String name, Signature signature, List<Typed> operands) {
    checkArgument(
        operands.size() >= signature.fewest() && operands.size() <= signature.most(),
        "%s takes %s",
        name,
        signature.describeCount());
    ValueType shared = ValueType.ANY;
    for (int i = 0; i < operands.size(); i++) {
      Typed operand = operands.get(i);
      Slot slot = signature.slot(i);
      checkArgument(
          slot != Slot.FIELD || operand.origin() == Origin.FIELD,
          "%s takes a field's name, with no quotes; %s",
          name,
          ExpressionSyntax.ODD_KEY);
      checkArgument(slot != Slot.QUOTED || operand.isQuoted(), "%s looks for text in quotes", name);
      ValueType wanted = slot == Slot.SHARED ? shared : slot.type;
      if (operand.type() != ValueType.ANY) {
        if (wanted != ValueType.ANY && wanted != operand.type()) {
          throw mismatch(name, slot, wanted, operand);
        }
        shared = slot == Slot.SHARED ? operand.type() : shared;
      }
    }
    return shared;
  }

  private static IllegalArgumentException mismatch(
      String name, Slot slot, ValueType wanted, Typed found) {
    String types = slot == Slot.SHARED ? "%s has %s beside %s" : "%s needs %s, and has %s";
    String fix = "";
    if (wanted == ValueType.BOOLEAN) {
      fix = "; write each comparison in full, or IN(x, 1, 2)";
    } else if (name.equals("+")) {
      fix = "; CONCAT() joins values of any type";
    } else if (found.isQuoted()) {
      fix = "; what is in quotes is text, and " + ExpressionSyntax.ODD_KEY;
    }
    return new IllegalArgumentException(
        String.format(types, name, wanted.description(), found.type().description()) + fix);
  }
}
