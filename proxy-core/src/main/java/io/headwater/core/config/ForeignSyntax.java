package io.headwater.core.config;

import java.util.Collections;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Syntax that other tools read and that a config value would take as plain text. Such a value is
 * refused, unless it has the YAML tag {@link #LITERAL_TAG}. The first matching kind is reported.
 */
public enum ForeignSyntax {
  CURLY_QUOTES("has typographic quotes; write \" or '", "^[“”„‘’«]|[“”»]$"),
  INVISIBLE(
      "has an invisible character or a no-break space; type it again", "[\\p{Cf}\\u00a0\\u202f]"),
  VARIABLE(
      "looks like a variable; write ${NAME}, which is read in values and not in keys",
      "(?!^\\$\\w+/)\\$(?!SYS\\b)[A-Z_][A-Z0-9_]+\\b|\\$\\(|%[A-Z_]{2,}%|\\{\\{.*}}|(^|[^$])\\$\\{"),
  /** Separate from {@link #VARIABLE}, so that a broker's topic such as $EDC/a is allowed. */
  LEADING_VARIABLE("looks like a variable; write ${NAME}", "^\\$(?!SYS/)[A-Z_][A-Z0-9_]+/"),
  JSON_PATH(
      "looks like a JSONPath, which is not read; a path is keys joined by dots, as in a.b",
      "^[$@][.\\[]|^\\$$"),
  CAPTURE(
      "looks like a capture, which only table, device and drop read; each capture in match is a"
          + " column already, under the name that it has there",
      "(?<!\\$)\\{\\s*[A-Za-z_][\\w.:-]*\\s*}"),
  INDEX(
      "looks like an index, which is not read; write a.0 for an array's first element, and a.b in"
          + " drop for b in every element",
      "\\[\\s*(-?\\d*|\\*|\\d*:\\d*|['\"?].*)\\s*]"),
  COMPARISON(
      "looks like a comparison, which only where and compute read; a filter lists the values that"
          + " pass, as in {level: [warn, error]}",
      "^[<>=!~≤≥≠].|[<>=!≤≥≠]$|[=!<>]=|[\\w\\s][<>≤≥≠]\\s*-?\\d|\\s[<>=]\\s|&&"
          + "|(?i)^\\$?(not|gte?|lte?|ge|le|eq|neq?|like|between|contains|matches|regexp?"
          + "|(starts|ends)_?with)[\\s:(]|^in\\s*[(\\[]|^is\\s+(not|null)\\b"
          + "|^(above|below|over|under|(greater|less|more) than|at (least|most))\\s+-?[\\d.]+$"),
  RANGE(
      "looks like a range, which is not read; list the values, as in [1, 2, 3]",
      "\\d\\s*(\\.\\.[.=<]?|[…–~]|\\sto\\s|\\s-\\s)\\s*-?\\d|^\\.\\.\\d|^[\\d.]+(\\.\\.|\\+)$"
          + "|^-?(0|[1-9]\\d{0,2}|[1-9]\\d*00)(\\.\\d+)?-[1-9]\\d*(\\.\\d+)?$"),
  ALTERNATIVES(
      "looks like alternatives, which are not read; write each by itself, in a list such as [a, b]"
          + " where the key takes one",
      "\\|"),
  EXPRESSION(
      "looks like an expression, which is not read; list the values that pass in full, as in [a,"
          + " b]",
      "(?i)\\s(or|and)\\s|^%.{3}|\\p{L}\\w*%$"),
  PATH_SYNTAX("is not written as a path; a path is keys joined by dots, as in a.b", "^/|->|\\.\\."),
  PATTERN(
      "looks like a wildcard or a regular expression, which is not read; write each name or value"
          + " in full",
      "(?<!\\d)\\*|\\*(?!\\d)|.\\?|\\?.|^\\^|.\\$$|\\.\\+|\\\\[dwsb.]|\\[[^]]*\\w-\\w[^]]*]|\\w\\[\\d\\d+]|^/.+/[a-z]?$"
          + "|\\{\\d+(,\\d*)?}|\\{.*,.*}"),
  TOPIC_FILTER(
      "looks like a topic filter, which only match reads; write each value in full",
      "(^|/)[+#]/|/[+#]$"),
  WILDCARD(
      "looks like another tool's wildcard; write + for any one level and # for all the rest",
      "[*?]|(^|[/.])>$|(^|/)(:[A-Za-z_]\\w*|<[\\w:]+>|%|\\.\\.\\.)(/|$)|^\\^|.\\$$|^!|\\\\[dwsb.]"
          + "|\\[[^]]*(\\w-\\w|\\d\\d|,)[^]]*]"),
  LEADING_DOT("begins with a dot, which only drop reads; write a.b", "^\\."),
  COMMAS("looks like a list; write a list in brackets, as in [a, b]", "[,;，、\\n]|^\\[.*]$"),
  NAMES(
      "looks like several names; write each by itself, in a list such as [a, b] where the key"
          + " takes one",
      "^[\\p{L}\\p{N}_.{}-]+\\s*[,;，、\\n][\\p{L}\\p{N}_.{},;，、\\s-]*$|^\\[.*,.*]$"),
  NUMBERS("looks like a list; write a list in brackets, as in [1, 2]", "^[\\d.]+( +[\\d.]+)+$"),
  SPACES(
      "looks like a list; write a list in brackets, as in [a, b], and one name with a space as"
          + " [a b]",
      "\\s|^-\\p{L}"),
  FORMULA(
      "looks like a formula, and set takes only constants; compute takes a formula",
      "^=|^\\w+\\(\\)$|[\\w)]\\s*\\*\\s*[\\w(]|\\w\\s[+/]\\s\\d|^(?i)(now|uuid|concat|env)\\(");

  /** The YAML tag that makes a key or a value stand for itself, unchecked and unexpanded. */
  public static final String LITERAL_TAG = "!literal";

  /** The kinds of foreign syntax that are refused in every value. */
  public static final Set<ForeignSyntax> IN_ANY =
      and(Set.of(), CURLY_QUOTES, VARIABLE, LEADING_VARIABLE, CAPTURE);

  public static final Set<ForeignSyntax> IN_CONSTANT = and(IN_ANY, JSON_PATH, FORMULA);
  public static final Set<ForeignSyntax> IN_COLUMN =
      and(IN_ANY, INVISIBLE, JSON_PATH, INDEX, NAMES);
  public static final Set<ForeignSyntax> IN_TOPIC =
      and(but(IN_ANY, LEADING_VARIABLE), INVISIBLE, ALTERNATIVES, WILDCARD, COMMAS);
  public static final Set<ForeignSyntax> IN_FILTER =
      and(
          IN_ANY,
          INVISIBLE,
          JSON_PATH,
          COMPARISON,
          RANGE,
          ALTERNATIVES,
          EXPRESSION,
          PATTERN,
          TOPIC_FILTER,
          COMMAS,
          NUMBERS);

  public static final Set<ForeignSyntax> IN_PATH =
      and(IN_COLUMN, COMPARISON, ALTERNATIVES, PATTERN, PATH_SYNTAX, LEADING_DOT);
  public static final Set<ForeignSyntax> IN_MATCH = but(IN_TOPIC, CAPTURE);

  private final String advice;
  private final Pattern pattern;

  ForeignSyntax(String advice, String pattern) {
    this.advice = advice;
    this.pattern = Pattern.compile(pattern);
  }

  /** The first of the kinds that the text looks like, or null. */
  public static @Nullable ForeignSyntax find(Set<ForeignSyntax> kinds, String text) {
    return kinds.stream()
        .filter(kind -> kind.pattern.matcher(text).find())
        .findFirst()
        .orElse(null);
  }

  static Set<ForeignSyntax> and(Set<ForeignSyntax> kinds, ForeignSyntax... more) {
    Set<ForeignSyntax> all = EnumSet.noneOf(ForeignSyntax.class);
    all.addAll(kinds);
    Collections.addAll(all, more);
    return Collections.unmodifiableSet(all);
  }

  public static Set<ForeignSyntax> but(Set<ForeignSyntax> kinds, ForeignSyntax... less) {
    Set<ForeignSyntax> rest = EnumSet.copyOf(kinds);
    rest.removeAll(Set.of(less));
    return Collections.unmodifiableSet(rest);
  }

  /** The advice that follows the value in an error message. */
  public String advice() {
    return advice + ". If it is meant as written, put " + LITERAL_TAG + " before it";
  }
}
