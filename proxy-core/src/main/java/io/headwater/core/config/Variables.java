package io.headwater.core.config;

import io.headwater.core.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/**
 * What {@code ${NAME}} reads: the {@code vars} of all local files, and then the environment. A var
 * is worked out when it is first read, so a command needs only the environment that it uses.
 */
final class Variables {
  private static final int MAX_VARS = 256;
  private static final int MAX_VALUE_CHARS = 16_384;
  private static final Pattern VARIABLE = Pattern.compile("\\$(\\$)?\\{([^}]*)}?");
  private static final Pattern REFERENCE = Pattern.compile("\\$\\{(\\w+)(?::-([^{}]*))?}");
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(?i)passw(or)?d|pwd|pass_?phrase|secret|token|(api|private)_?key|credential");

  private final Map<String, String> environment;
  private final Set<String> askedOfEnvironment = new TreeSet<>();
  private final Map<String, Var> vars = new HashMap<>();
  private final Map<String, String> values = new HashMap<>();

  /**
   * One entry of {@code vars}.
   *
   * @param position how many vars come before it, which are those that it may read
   * @param isSecret whether its name, or that of a variable that it reads, says so
   */
  record Var(String name, ConfigFile file, ScalarNode node, int position, boolean isSecret) {}

  Variables(Map<String, String> environment) {
    this.environment = environment;
  }

  void define(Section section) throws ConfigException {
    for (String name : section.keys()) {
      Var earlier = vars.get(name);
      if (earlier != null) {
        String other = earlier.file().place(earlier.node());
        throw section.error(name, "the var " + name + " is set at " + other + " too; keep one");
      }
      if (!name.matches("\\w+")) {
        throw section.error(name, "a var's name has only letters, digits and _");
      }
      if (vars.size() == MAX_VARS) {
        throw section.error(name, "a config has at most " + MAX_VARS + " vars");
      }
      ScalarNode node = section.single(name);
      boolean isSecret =
          isSecret(name)
              || REFERENCE.matcher(node.getValue()).results().anyMatch(at -> isSecret(at.group(1)));
      vars.put(name, new Var(name, section.fileOf(name), node, vars.size(), isSecret));
    }
  }

  /** The var that a value consists of, with no default and no other text; or null. */
  @Nullable Var wholeVar(ScalarNode node) {
    Matcher reference = REFERENCE.matcher(node.getValue().strip());
    return !Section.isLiteral(node) && reference.matches() && reference.group(2) == null
        ? vars.get(reference.group(1))
        : null;
  }

  String valueOf(Var var) throws ConfigException {
    String value = values.get(var.name());
    if (value == null) {
      ScalarNode node = var.node();
      value = Section.isLiteral(node) ? node.getValue() : expand(var.file(), node, var.position());
      if (value.length() > MAX_VALUE_CHARS) {
        throw var.file().error(node, "a var has at most " + MAX_VALUE_CHARS + " characters");
      }
      values.put(var.name(), value);
    }
    return value;
  }

  /** Replaces each variable in a value; {@code $$} before a brace stands for one dollar sign. */
  String expand(ConfigFile file, ScalarNode node) throws ConfigException {
    return expand(file, node, MAX_VARS);
  }

  private String expand(ConfigFile file, ScalarNode node, int varsInReach) throws ConfigException {
    StringBuilder expanded = new StringBuilder();
    Matcher variable = VARIABLE.matcher(node.getValue());
    while (variable.find()) {
      String written = variable.group();
      String value =
          variable.group(1) != null
              ? written.substring(1)
              : lookUp(file, node, written, varsInReach);
      variable.appendReplacement(expanded, Matcher.quoteReplacement(value));
    }
    return variable.appendTail(expanded).toString();
  }

  private String lookUp(ConfigFile file, ScalarNode at, String written, int varsInReach)
      throws ConfigException {
    Matcher reference = REFERENCE.matcher(written);
    if (!reference.matches()) {
      throw file.error(
          at,
          "write a variable as ${NAME}, with letters, digits and _, or as ${NAME:-default}, with no"
              + " braces in the default; $${ stands for the characters ${");
    }
    String name = reference.group(1);
    String otherwise = reference.group(2);
    Var var = vars.get(name);
    String value;
    if (var != null && var.position() < varsInReach) {
      if (var.isSecret() && file.isPulled()) {
        throw file.error(
            at,
            "the var %s holds a secret, so a fleet file can use it only as the whole of a password"
                    .formatted(name)
                + " or a key");
      }
      value = valueOf(var);
    } else {
      value = file.isPulled() ? null : fromEnvironment(name);
      if (value == null && var != null && var.position() > varsInReach) {
        throw file.error(at, "a var reads only the vars before it; move " + name + " up");
      }
    }
    if (otherwise != null && (value == null || value.isEmpty())) {
      return otherwise;
    }
    if (value == null) {
      throw file.error(at, file.isPulled() ? noSuchVar(name) : notSet(name));
    }
    return value;
  }

  /** The environment variables that have been read so far, whether set or not. */
  List<String> environmentNames() {
    return List.copyOf(askedOfEnvironment);
  }

  private @Nullable String fromEnvironment(String name) {
    askedOfEnvironment.add(name);
    return environment.get(name);
  }

  private boolean isSecret(String name) {
    Var var = vars.get(name);
    return var == null ? SECRET_NAME.matcher(name).find() : var.isSecret();
  }

  private static String noSuchVar(String name) {
    return "this gateway has no var %s, and a fleet file reads no environment variable; add it to"
            .formatted(Text.quote(name))
        + " vars in the gateway's config, or give a default, as in ${NAME:-default}";
  }

  private static String notSet(String name) {
    return "the environment variable " + name + " is not set; export it, or write the value here";
  }
}
