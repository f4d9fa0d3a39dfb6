package io.headwater.app.config;

import io.headwater.core.model.Text;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** One mapping of the config file. Every error that it makes names the line. */
final class Section {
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
        if (entries.put(key.getValue(), entry) != null) {
          throw file.error(
              key,
              "the key " + Text.quote(key.getValue()) + " comes twice in " + name + "; keep one");
        }
      }
    } else if (!isBlank(node)) {
      throw file.error(node, name + " must be written as `key: value` pairs");
    }
  }

  static boolean isBlank(Node node) {
    return node instanceof ScalarNode scalar && scalar.getValue().isEmpty();
  }

  Section allow(String... keys) throws ConfigException {
    return allow(List.of(keys));
  }

  /** Refuses any other key. Call it first, so that a typo is not reported as a missing key. */
  Section allow(List<String> keys) throws ConfigException {
    for (String key : entries.keySet()) {
      if (!keys.contains(key)) {
        // With no space after the colon, YAML takes the value, perhaps a secret, as part of the
        // key.
        String shown = key.replaceFirst("(?s)([:=]).+", "$1...");
        throw error(
            key,
            "unknown key "
                + Text.quote(shown)
                + " in "
                + name
                + "; the keys are "
                + String.join(", ", keys));
      }
    }
    return this;
  }

  Set<String> keys() {
    return entries.keySet();
  }

  boolean has(String key) {
    return entries.containsKey(key);
  }

  <T> T get(String key, Function<String, T> parser, T otherwise) throws ConfigException {
    return has(key) ? require(key, parser) : otherwise;
  }

  <T> @Nullable T find(String key, Function<String, T> parser) throws ConfigException {
    return has(key) ? require(key, parser) : null;
  }

  <T> T require(String key, Function<String, T> parser) throws ConfigException {
    String written = written(key);
    try {
      return parser.apply(text(key));
    } catch (IllegalArgumentException e) {
      // As written, not as expanded: a variable may hold a secret.
      throw error(
          key,
          key
              + " cannot be "
              + Text.quote(written.replaceFirst("//[^/]*@", "//...@"))
              + ": "
              + e.getMessage());
    }
  }

  /** A list of single values, or one value alone; none if the key is missing or blank. */
  <T> List<T> values(String key, Function<String, T> parser) throws ConfigException {
    if (!has(key) || isBlank(value(key))) {
      return List.of();
    }
    if (!(value(key) instanceof SequenceNode sequence)) {
      return List.of(require(key, parser));
    }
    List<T> values = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      if (!(item instanceof ScalarNode scalar) || isBlank(item)) {
        throw file.error(item, key + " lists single values; put one in quotes if it holds { }");
      }
      try {
        values.add(parser.apply(file.expand(item, scalar.getValue()).strip()));
      } catch (IllegalArgumentException e) {
        throw file.error(
            item, key + " cannot have " + Text.quote(scalar.getValue()) + ": " + e.getMessage());
      }
    }
    return values;
  }

  boolean isQuoted(String key) throws ConfigException {
    return value(key) instanceof ScalarNode scalar && !scalar.isPlain();
  }

  /** A value that no message shows, given here or in the file that its {@code _file} twin names. */
  String secret(String key) throws ConfigException {
    String twin = key + "_file";
    if (has(key) == has(twin)) {
      throw error(
          key, name + " needs either " + key + " or " + twin + (has(key) ? ", not both" : ""));
    }
    if (has(key)) {
      if (!written(key).contains("${") && !key.equals("client_id")) {
        file.withSecrets().add(file.path());
      }
      return text(key);
    }
    Path path = secretPath(twin);
    try {
      String secret = Files.readString(path).replace("\uFEFF", "").strip();
      if (secret.isEmpty()) {
        throw error(twin, path + " is empty");
      }
      return secret;
    } catch (IOException e) {
      throw error(twin, path + ": " + ConfigFile.why(e));
    }
  }

  Path path(String key) throws ConfigException {
    return require(key, file::resolve);
  }

  Path secretPath(String key) throws ConfigException {
    Path path = path(key);
    file.withSecrets().add(path);
    return path;
  }

  Section section(String key) throws ConfigException {
    NodeTuple entry = entries.get(key);
    return entry == null
        ? new Section(file, key, new ScalarNode(node.getTag(), "", ScalarStyle.PLAIN))
        : new Section(file, key, entry.getValueNode());
  }

  /** The mappings of a list; none if the key is missing or blank. */
  List<Section> list(String key, String itemName) throws ConfigException {
    NodeTuple entry = entries.get(key);
    if (entry == null || isBlank(entry.getValueNode())) {
      return List.of();
    }
    if (!(entry.getValueNode() instanceof SequenceNode sequence)) {
      throw error(key, key + " must be a list, with a - before each entry");
    }
    List<Section> items = new ArrayList<>();
    for (Node item : sequence.getValue()) {
      items.add(new Section(file, itemName, item));
    }
    return items;
  }

  /** An error at a key's line, or at the section's first line if it lacks the key. */
  ConfigException error(String key, String problem) {
    NodeTuple entry = entries.get(key);
    return file.error(entry == null ? node : entry.getKeyNode(), problem);
  }

  private String text(String key) throws ConfigException {
    String text = file.expand(value(key), written(key)).strip();
    if (text.isEmpty()) {
      throw error(
          key, key + " has no value; give one, in quotes if it starts with #, or remove the line");
    }
    return text;
  }

  private String written(String key) throws ConfigException {
    if (value(key) instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw error(key, key + " takes a single value; put it in quotes if it holds { } or [ ]");
  }

  private Node value(String key) throws ConfigException {
    NodeTuple entry = entries.get(key);
    if (entry == null) {
      throw error(key, name + " needs the key " + key);
    }
    return entry.getValueNode();
  }
}
