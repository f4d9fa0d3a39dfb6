package io.headwater.core.config;

import io.headwater.core.text.Text;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** One mapping of the config file. Every error names its line. */
public final class Section {
  private static final Pattern NOTHING = Pattern.compile("(?!)");

  /** A secret is refused only if it is wholly like a variable, as a part may be by chance. */
  private static final Pattern WHOLE_VARIABLE =
      Pattern.compile(
          "\\$[A-Z_][A-Z0-9_]+|\\$\\(.+\\)|%[A-Z0-9_]+%|\\{\\{.+}}|\\{[A-Z_][A-Z0-9_]+}");

  private final ConfigFile file;
  private final String name;
  private final Node node;
  private final Map<String, NodeTuple> entries = new LinkedHashMap<>();

  /** A blank node is a section with no keys, as when all of them are commented out. */
  Section(ConfigFile file, String name, Node node) throws ConfigException {
    this.file = file;
    this.name = name;
    this.node = node;
    if (node instanceof MappingNode mapping) {
      for (NodeTuple entry : mapping.getValue()) {
        if (!(entry.getKeyNode() instanceof ScalarNode key)) {
          throw file.error(
              entry.getKeyNode(), "a key must be plain text; put values that hold { } in quotes");
        }
        if (key.isPlain() && key.getValue().equals("<<")) {
          throw file.error(key, "YAML's merge key << is not read; write the keys out in " + name);
        }
        if (entries.put(key.getValue(), entry) != null) {
          String quoted = Text.quote(key.getValue());
          throw file.error(key, "the key " + quoted + " comes twice in " + name + "; keep one");
        }
      }
    } else if (!isBlank(node)) {
      throw file.error(node, name + " must be written as `key: value` pairs");
    }
  }

  static boolean isBlank(Node node) {
    return node instanceof ScalarNode scalar && scalar.getValue().isEmpty();
  }

  private static boolean isLiteral(Node node) {
    return node.getTag().getValue().equals(ForeignSyntax.LITERAL_TAG);
  }

  public Section allow(String... keys) throws ConfigException {
    return allow(List.of(keys));
  }

  /** Refuses any other key. Call it first, so that a typo is not reported as a missing key. */
  public Section allow(List<String> keys) throws ConfigException {
    for (String key : entries.keySet()) {
      if (!keys.contains(key)) {
        // Without a space after the colon, YAML takes the value, maybe a secret, into the key.
        String shown = key.replaceFirst("(?s)([:=]).+", "$1...");
        String problem = "unknown key " + Text.quote(shown) + " in " + name + likelyCause(key);
        throw error(key, problem + "; the keys are " + String.join(", ", keys));
      }
    }
    return this;
  }

  public Set<String> keys() {
    return entries.keySet();
  }

  /** The keys of a section where the operator chooses the names. Refuses foreign syntax. */
  public Set<String> keys(Set<ForeignSyntax> unread) throws ConfigException {
    for (String key : keys()) {
      ForeignSyntax foreign = isLiteralKey(key) ? null : ForeignSyntax.find(unread, key);
      if (foreign != null) {
        throw error(key, name + " has the key " + Text.quote(key) + ", which " + foreign.advice());
      }
    }
    return keys();
  }

  public boolean isLiteralKey(String key) {
    NodeTuple entry = entries.get(key);
    return entry != null && isLiteral(entry.getKeyNode());
  }

  public boolean has(String key) {
    return entries.containsKey(key);
  }

  /** Whether the key's value is written as {@code []}, which a blank value is not. */
  public boolean isEmptyList(String key) throws ConfigException {
    return has(key) && value(key) instanceof SequenceNode list && list.getValue().isEmpty();
  }

  public <T> T get(String key, Function<String, T> parser, T otherwise) throws ConfigException {
    return has(key) ? require(key, parser) : otherwise;
  }

  public <T> @Nullable T find(String key, Function<String, T> parser) throws ConfigException {
    return has(key) ? require(key, parser) : null;
  }

  public <T> T require(String key, Function<String, T> parser) throws ConfigException {
    return require(key, ForeignSyntax.IN_ANY, parser);
  }

  public <T> T require(String key, Set<ForeignSyntax> unread, Function<String, T> parser)
      throws ConfigException {
    YamlScalar value = scalar(key, unread);
    if (value.isNull()) {
      throw error(key, key + " cannot be null; remove the line, or put it in quotes for the text");
    }
    try {
      return parser.apply(value.text());
    } catch (IllegalArgumentException e) {
      throw error(key, key + " cannot be " + shown(single(key)) + ": " + e.getMessage());
    }
  }

  /** Reads a single value, and refuses it if it looks like any of the {@code unread} kinds. */
  public YamlScalar scalar(String key, Set<ForeignSyntax> unread) throws ConfigException {
    YamlScalar value = read(key, single(key), unread, NOTHING);
    if (value.text().isEmpty()) {
      String advice = "give one, in quotes if it starts with #, or remove the line";
      throw error(key, key + " has no value; " + advice + ". A list is written [a, b]");
    }
    return value;
  }

  /** A single value with its variables unexpanded, which may be shown as it holds no secret. */
  public String written(String key) throws ConfigException {
    return single(key).getValue().strip();
  }

  /** Reads a value that is the path of one field of a record. */
  public String fieldPath(String key) throws ConfigException {
    return requireName(key, scalar(key, ForeignSyntax.IN_PATH)).text();
  }

  /** A list of single values, or one value alone; none if the key is missing or blank. */
  public <T> List<T> values(String key, Function<String, T> parser) throws ConfigException {
    return values(key, ForeignSyntax.IN_ANY, parser);
  }

  public <T> List<T> values(String key, Set<ForeignSyntax> unread, Function<String, T> parser)
      throws ConfigException {
    List<T> values = new ArrayList<>();
    for (ScalarNode item : items(key)) {
      try {
        values.add(parser.apply(read(key, item, inList(key, unread), NOTHING).text()));
      } catch (IllegalArgumentException e) {
        throw file.error(item, key + " cannot have " + shown(item) + ": " + e.getMessage());
      }
    }
    return values;
  }

  /** Reads a list of single values. Values that match {@code readAs} are not foreign syntax. */
  public List<YamlScalar> scalars(String key, Set<ForeignSyntax> unread, Pattern readAs)
      throws ConfigException {
    List<YamlScalar> values = new ArrayList<>();
    for (ScalarNode item : items(key)) {
      values.add(read(key, item, unread, readAs));
    }
    return values;
  }

  /** Like {@link #scalars}, for names of fields. */
  public List<YamlScalar> names(String key, Set<ForeignSyntax> unread, Pattern readAs)
      throws ConfigException {
    List<YamlScalar> names = scalars(key, inList(key, unread), readAs);
    for (YamlScalar one : names) {
      requireName(key, one);
    }
    return names;
  }

  /** Reads a secret from the key or from the file in {@code <key>_file}. No error shows it. */
  public String secret(String key) throws ConfigException {
    String twin = key + "_file";
    if (has(key) == has(twin)) {
      throw error(
          key, name + " needs either " + key + " or " + twin + (has(key) ? ", not both" : ""));
    }
    if (has(key)) {
      ScalarNode written = single(key);
      if ((isLiteral(written) || !written.getValue().contains("${")) && !key.equals("client_id")) {
        file.withSecrets().add(file.path());
      }
      if (!isLiteral(written) && WHOLE_VARIABLE.matcher(written.getValue()).matches()) {
        throw error(key, key + " " + ForeignSyntax.VARIABLE.advice());
      }
      return scalar(key, Set.of()).text();
    }
    Path path = secretPath(twin);
    try {
      String secret = ConfigFile.readText(path).strip();
      if (secret.isEmpty()) {
        throw error(twin, path + " is empty");
      }
      return secret;
    } catch (IOException e) {
      throw error(twin, path + ": " + ConfigFile.why(e));
    }
  }

  public Path path(String key) throws ConfigException {
    return require(key, file::resolve);
  }

  public @Nullable Path findPath(String key) throws ConfigException {
    return find(key, file::resolve);
  }

  public Path secretPath(String key) throws ConfigException {
    Path path = path(key);
    file.withSecrets().add(path);
    return path;
  }

  public Section section(String key) throws ConfigException {
    Node blank = new ScalarNode(node.getTag(), "", ScalarStyle.PLAIN);
    return new Section(file, key, has(key) ? value(key) : blank);
  }

  /** The mappings of a list; none if the key is missing or blank. */
  public List<Section> list(String key, String itemName) throws ConfigException {
    if (!has(key) || isBlank(value(key))) {
      return List.of();
    }
    if (!(value(key) instanceof SequenceNode sequence)) {
      throw error(key, key + " must be a list, with a - before each entry");
    }
    List<Section> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      items.add(new Section(file, itemName, item));
    }
    return items;
  }

  /** An error at a key's line, or at the section's first line if it lacks the key. */
  public ConfigException error(String key, String problem) {
    NodeTuple entry = entries.get(key);
    return file.error(entry == null ? node : entry.getKeyNode(), problem);
  }

  private String likelyCause(String unknownKey) throws ConfigException {
    if (ForeignSyntax.find(Set.of(ForeignSyntax.INVISIBLE), unknownKey) != null) {
      return "; it has an invisible character or a no-break space";
    }
    return isBlank(value(unknownKey)) ? "; if it belongs to a list, write that as [a, b]" : "";
  }

  private YamlScalar read(String key, ScalarNode node, Set<ForeignSyntax> unread, Pattern readAs)
      throws ConfigException {
    if (isLiteral(node)) {
      return new YamlScalar(node.getValue(), true, true);
    }
    String text = file.expand(node, node.getValue()).strip();
    // Ignore dollars and braces, which a variable's value or the escape $${ may rightly leave.
    boolean hasVariables = node.getValue().contains("${");
    ForeignSyntax foreign =
        ForeignSyntax.find(unread, hasVariables ? text.replaceAll("[${}]", "") : text);
    if (foreign != null && !readAs.matcher(text).matches()) {
      throw file.error(node, key + " has " + shown(node) + ", which " + foreign.advice());
    }
    return new YamlScalar(text, !node.isPlain(), false);
  }

  private YamlScalar requireName(String key, YamlScalar value) throws ConfigException {
    if (value.isNull() || value.isTrueOrFalse()) {
      throw error(
          key, key + " takes a field's name; remove the line, or put it in quotes if it is one");
    }
    return value;
  }

  /** Also refuses commas and spaces if the list lacks brackets: they were meant to separate. */
  private Set<ForeignSyntax> inList(String key, Set<ForeignSyntax> unread) throws ConfigException {
    return has(key) && value(key) instanceof ScalarNode
        ? ForeignSyntax.and(unread, ForeignSyntax.COMMAS, ForeignSyntax.SPACES)
        : unread;
  }

  private List<ScalarNode> items(String key) throws ConfigException {
    if (!has(key) || (isBlank(value(key)) && !isLiteral(value(key)))) {
      return List.of();
    }
    if (!(value(key) instanceof SequenceNode sequence)) {
      return List.of(single(key));
    }
    List<ScalarNode> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      if (!(item instanceof ScalarNode scalar) || (isBlank(item) && !isLiteral(item))) {
        throw file.error(item, key + " lists single values; put one in quotes if it holds { }");
      }
      items.add(scalar);
    }
    return items;
  }

  private ScalarNode single(String key) throws ConfigException {
    if (value(key) instanceof ScalarNode scalar) {
      return scalar;
    }
    throw error(key, key + " takes a single value; put it in quotes if it holds { } or [ ]");
  }

  /** The value as written and not as expanded, since a variable may hold a secret. */
  private static String shown(ScalarNode node) {
    return Text.quote(node.getValue().replaceFirst("//[^/]*@", "//...@"));
  }

  private Node value(String key) throws ConfigException {
    NodeTuple entry = entries.get(key);
    if (entry == null) {
      throw error(key, name + " needs the key " + key);
    }
    return entry.getValueNode();
  }
}
