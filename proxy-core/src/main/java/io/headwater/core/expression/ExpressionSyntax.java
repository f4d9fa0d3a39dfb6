package io.headwater.core.expression;

import static com.google.common.base.Preconditions.checkArgument;

import com.ezylang.evalex.config.ExpressionConfiguration;
import com.ezylang.evalex.data.EvaluationValue;
import com.ezylang.evalex.data.MapBasedDataAccessor;
import com.ezylang.evalex.parser.ASTNode;
import com.ezylang.evalex.parser.ParseException;
import com.ezylang.evalex.parser.ShuntingYardConverter;
import com.ezylang.evalex.parser.Token;
import com.ezylang.evalex.parser.Token.TokenType;
import com.ezylang.evalex.parser.Tokenizer;
import io.headwater.core.text.Text;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** Has EvalEx parse an expression, and words its mistakes with their fixes. */
final class ExpressionSyntax {
  /** The compiler replaces every name, so EvalEx looks up no variable or constant. */
  private static final MapBasedDataAccessor NO_VARIABLES = new MapBasedDataAccessor();

  static final ExpressionConfiguration CONFIGURATION =
      ExpressionConfiguration.builder()
          .operatorDictionary(Operators.dictionary())
          .functionDictionary(Functions.dictionary())
          .defaultConstants(Map.of())
          .dataAccessorSupplier(() -> NO_VARIABLES)
          .evaluationValueConverter(
              (lazyOperand, unused) -> EvaluationValue.expressionNodeValue((ASTNode) lazyOperand))
          .implicitMultiplicationAllowed(false)
          .singleQuoteStringLiteralsAllowed(true)
          .build();

  static final String ODD_KEY =
      "a field whose name has more than letters, digits and _ is written record.\"flow rate\"";

  private static final int MAX_CHARS = 4096;

  private static final Set<TokenType> ENDS_VALUE =
      Set.of(
          TokenType.VARIABLE_OR_CONSTANT,
          TokenType.NUMBER_LITERAL,
          TokenType.STRING_LITERAL,
          TokenType.BRACE_CLOSE,
          TokenType.ARRAY_CLOSE);

  private static final Set<TokenType> FOLLOWS_VALUE =
      Set.of(
          TokenType.INFIX_OPERATOR,
          TokenType.COMMA,
          TokenType.BRACE_CLOSE,
          TokenType.ARRAY_OPEN,
          TokenType.ARRAY_CLOSE,
          TokenType.STRUCTURE_SEPARATOR);

  private static final Set<String> BEFORE_NOT = Set.of("(", ",", "&&", "||", "and", "or", "not");

  private static final Pattern QUOTED = Pattern.compile("'[^']*+'|\"[^\"]*+\"");

  /** What other languages write. It is looked for only in text that cannot be parsed. */
  private static final List<Advice> ADVICE =
      List.of(
          new Advice("[“”„‘’«»]", "write text in plain quotes, ' or \""),
          new Advice("[\\p{Cf}\\u00a0\\u202f]", "it has an invisible character; type it again"),
          new Advice("===|!==", "write == or !="),
          new Advice("=>|=<|[≤≥≠]", "write >=, <= or !="),
          new Advice("\\bis\\s+(not\\s+)?null\\b", "write x == null or x != null"),
          new Advice("[\\w']\\s+in\\s*[(\\[]", "write IN(x, 1, 2), or not IN(x, 1, 2)"),
          new Advice("\\sbetween\\s", "write x >= 1 and x <= 5"),
          new Advice(
              "[=!]~|\\s(i?like|contains|matches|(starts|ends)_?with)\\s",
              "there are no patterns; write CONTAINS(x, 'a'), STARTS_WITH or ENDS_WITH"),
          new Advice("\\?.*:|\\s(then|else)\\s", "write IF(condition, a, b)"),
          new Advice("\\?\\?", "write COALESCE(x, 0)"),
          new Advice("\\^|\\*\\*", "there is no power; write x * x, or SQRT(x)"),
          new Advice(
              "(?<!&)&(?!&)|(?<!\\|)\\|(?!\\|)|<<|>>",
              "write && or || between conditions, and BIT(x, 3) to test a bit"),
          new Advice("^\\s*=", "leave out the = at its start"),
          new Advice("[$@{]|(^|\\s)\\.[a-z]", "write a field by its name alone, as in tank.level"),
          new Advice("[a-z_\\]]\\.\\d", "write an array's element as a[0], and a key as a.\"0\""),
          new Advice("^[^(]*\\d,\\d", "write a number with a decimal point and no commas"));

  private record Advice(Pattern sign, String fix) {
    Advice(String sign, String fix) {
      this(Pattern.compile(sign, Pattern.CASE_INSENSITIVE), fix);
    }
  }

  private ExpressionSyntax() {}

  /** Throws IllegalArgumentException, with advice, if the text is no expression. */
  static ASTNode parse(String text) {
    checkArgument(text.length() <= MAX_CHARS, "it has more than %s characters", MAX_CHARS);
    try {
      List<Token> tokens = new Tokenizer(text, CONFIGURATION).parse();
      requireAlternation(tokens);
      return new ShuntingYardConverter(text, tokens, CONFIGURATION).toAbstractSyntaxTree();
    } catch (ParseException e) {
      throw new IllegalArgumentException(explain(text, e), e);
    } catch (NoSuchElementException unpairedBrackets) {
      throw new IllegalArgumentException("its brackets do not pair up", unpairedBrackets);
    }
  }

  /** EvalEx would take an operator after both its operands, and misread {@code a == not b}. */
  private static void requireAlternation(List<Token> tokens) throws ParseException {
    Token previous = new Token(0, "(", TokenType.BRACE_OPEN);
    for (Token token : tokens) {
      boolean followsValue = ENDS_VALUE.contains(previous.getType());
      boolean isEmptyCall =
          previous.getType() == TokenType.BRACE_OPEN && token.getType() == TokenType.BRACE_CLOSE;
      if (followsValue != FOLLOWS_VALUE.contains(token.getType()) && !isEmptyCall) {
        throw new ParseException(token, followsValue ? "Missing operator" : "Missing value");
      }
      if (token.getType() == TokenType.PREFIX_OPERATOR
          && token.getValue().equalsIgnoreCase("not")
          && !BEFORE_NOT.contains(previous.getValue().toLowerCase(Locale.ROOT))) {
        throw new ParseException(token, "Put (not ...) in brackets");
      }
      previous = token;
    }
    if (!ENDS_VALUE.contains(previous.getType())) {
      throw new ParseException(previous, "Missing value after the operator");
    }
  }

  private static String explain(String text, ParseException mistake) {
    String problem = String.valueOf(mistake.getMessage());
    if (problem.startsWith("Undefined function")) {
      return "there is no function %s; the functions are %s"
          .formatted(
              Text.quote(mistake.getTokenString()),
              String.join(
                  ", ",
                  new TreeSet<>(
                      CONFIGURATION.getFunctionDictionary().getAvailableFunctionNames())));
    }
    String unquoted = QUOTED.matcher(text).replaceAll("''");
    boolean mayBeOddKey = problem.equals("Missing operator") || problem.startsWith("Undefined op");
    String fix =
        ADVICE.stream()
            .filter(advice -> advice.sign().matcher(unquoted).find())
            .map(advice -> "; " + advice.fix())
            .findFirst()
            .orElse(mayBeOddKey ? "; text goes in quotes, and " + ODD_KEY : "");
    boolean isWhole = mistake.getTokenString().equals(text);
    String place = isWhole ? "" : " at character " + mistake.getStartPosition();
    return Character.toLowerCase(problem.charAt(0)) + problem.substring(1) + place + fix;
  }
}
