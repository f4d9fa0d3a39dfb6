package io.headwater.core.config;

import com.google.common.hash.HashCode;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/**
 * One YAML file of a config: the main one, one that it includes, or a pulled one. They share their
 * variables, and the list of the files that held secrets.
 */
public final class ConfigFile {
  private static final int ID_CHARS = 12;

  private enum Kind {
    MAIN,
    INCLUDED,
    PULLED
  }

  private final Kind kind;
  private final Path path;
  private final String label;
  private final Variables variables;
  private final Set<Path> withSecrets;
  private String id = "built-in";

  public ConfigFile(Path path, Map<String, String> environment) {
    this(Kind.MAIN, path, path.toString(), new Variables(environment), new LinkedHashSet<>());
  }

  private ConfigFile(
      Kind kind, Path path, String label, Variables variables, Set<Path> withSecrets) {
    this.kind = kind;
    this.path = path;
    this.label = label;
    this.variables = variables;
    this.withSecrets = withSecrets;
  }

  /** The short id of a file: the start of what {@code sha256sum} prints for it. */
  public static String idOf(HashCode sha256) {
    return sha256.toString().substring(0, ID_CHARS);
  }

  /** Reads and parses the file, with those that it includes. Call it once. Blocks. */
  public Section root() throws ConfigException {
    IncludeReader reader = new IncludeReader();
    Section root = reader.read(this);
    id = reader.id();
    return root;
  }

  /** The id of the files that {@link #root} has read, one after the other, if it has. */
  public String id() {
    return id;
  }

  /** The environment variables that this file and its includes have read so far. */
  public List<String> environmentNames() {
    return variables.environmentNames();
  }

  public Set<Path> withSecrets() {
    return withSecrets;
  }

  /**
   * Parses a file from outside this machine, whose values can reach only this config's vars.
   *
   * @param name what its errors call it
   */
  public Section parsePulled(String name, byte[] content) throws ConfigException {
    return new ConfigFile(Kind.PULLED, path, name, variables, withSecrets).parse(content);
  }

  /** Parses YAML text, and reports its errors under this file's name. */
  public Section parse(String text) throws ConfigException {
    LoadSettings settings = LoadSettings.builder().setSchema(new FailsafeSchema()).build();
    try {
      YamlBounds bounds = new YamlBounds(this);
      for (Event event : new Parse(settings).parseString(text)) {
        requireKnownTag(event);
        bounds.count(event);
      }
      List<Node> documents = new ArrayList<>();
      new Compose(settings).composeAllFromString(text).forEach(documents::add);
      documents.removeIf(Section::isBlank);
      if (documents.size() > 1) {
        throw error(
            documents.get(1), "a second YAML document begins here; remove the --- line above it");
      }
      if (documents.isEmpty() && kind != Kind.INCLUDED) {
        throw error(
            "the file has no settings; "
                + (isPulled()
                    ? "to take all of them away, publish `routes: []`"
                    : "`headwater init` writes a new one"));
      }
      Node top = documents.isEmpty() ? Section.BLANK : documents.get(0);
      return new Section(this, isPulled() ? "a fleet file" : "the config", top, null);
    } catch (MarkedYamlEngineException e) {
      throw syntaxError(e, text);
    } catch (ReaderException e) {
      throw error("the file has control characters; save it as UTF-8 text");
    } catch (YamlEngineException e) {
      throw error(String.valueOf(e.getMessage()));
    }
  }

  Section parse(byte[] content) throws ConfigException {
    try {
      return parse(text(content));
    } catch (IOException e) {
      throw error(why(e));
    }
  }

  /** Decodes a file in the encoding that its byte-order mark names, or else UTF-8. */
  public static String text(byte[] content) throws IOException {
    StringWriter text = new StringWriter();
    new YamlUnicodeReader(new ByteArrayInputStream(content)).transferTo(text);
    return text.toString();
  }

  /** A path as written in the file: a relative one starts from the file's directory. */
  public Path resolve(String written) {
    if (written.startsWith("~")) {
      throw new IllegalArgumentException("~ means nothing here; write ${HOME} or the full path");
    }
    return path.toAbsolutePath().resolveSibling(written).normalize();
  }

  ConfigFile included(Path other) {
    return new ConfigFile(Kind.INCLUDED, other, other.toString(), variables, withSecrets);
  }

  /** Where the file is; for a pulled one, where the main file is. */
  Path path() {
    return path;
  }

  boolean isPulled() {
    return kind == Kind.PULLED;
  }

  Variables variables() {
    return variables;
  }

  /** The file's name and the node's line. */
  String place(Node node) {
    return place(node.getStartMark());
  }

  ConfigException error(String problem) {
    return error(Optional.empty(), problem);
  }

  ConfigException error(Node at, String problem) {
    return error(at.getStartMark(), problem);
  }

  ConfigException error(Optional<Mark> mark, String problem) {
    return new ConfigException(place(mark) + ": " + problem);
  }

  static String why(IOException e) {
    if (e instanceof NoSuchFileException) {
      return "no such file";
    }
    if (e instanceof CharacterCodingException) {
      return "the file is not UTF-8; save it as UTF-8";
    }
    return e instanceof AccessDeniedException
        ? "this user may not read it"
        : "it cannot be read: " + e.getMessage();
  }

  /** YAML takes the {@code !=} of {@code != 5} for a tag, which leaves the value 5. */
  private void requireKnownTag(Event event) throws ConfigException {
    boolean hasOtherTag =
        event instanceof ScalarEvent scalar
            ? scalar.getTag().filter(tag -> !tag.equals(ForeignSyntax.LITERAL_TAG)).isPresent()
            : event instanceof CollectionStartEvent start && start.getTag().isPresent();
    if (hasOtherTag) {
      throw error(
          event.getStartMark(),
          "YAML takes what begins with ! for a tag, and the only one here is "
              + ForeignSyntax.LITERAL_TAG
              + " before a single key or value; put text in quotes. A filter reads no ! or !=,"
              + " so list the values that pass, or write a where");
    }
  }

  /** Words the error anew, since the library's message quotes a line that may hold a secret. */
  private ConfigException syntaxError(MarkedYamlEngineException e, String text) {
    String problem = e.getProblem().replaceFirst("(undefined alias|tag handle) .*", "$1");
    String hint =
        problem.contains("TAB")
            ? "indent with spaces"
            : "check the indentation, and put values that hold any of # { } * : > ! in quotes";
    int noBreakSpace = text.indexOf('\u00a0');
    if (noBreakSpace >= 0) {
      long line = text.substring(0, noBreakSpace + 1).lines().count();
      hint = "line " + line + " has a no-break space, which is no space to YAML; else " + hint;
    }
    return error(e.getProblemMark(), "not valid YAML (" + problem + "); " + hint);
  }

  private String place(Optional<Mark> mark) {
    return label + mark.map(at -> ":" + (at.getLine() + 1)).orElse("");
  }
}
