package io.headwater.core.config;

import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

/** A YAML file, the environment that its values may read, and the files that held secrets. */
public record ConfigFile(Path path, Map<String, String> environment, Set<Path> withSecrets) {
  public ConfigFile(Path path, Map<String, String> environment) {
    this(path, environment, new LinkedHashSet<>());
  }

  private static final Pattern VARIABLE = Pattern.compile("\\$(\\$)?\\{([^}]*)}?");
  private static final Pattern NAME = Pattern.compile("\\$\\{\\w+}");

  /** Reads and parses the file. Blocks. */
  public Section root() throws ConfigException {
    try {
      return parse(readText(path));
    } catch (IOException e) {
      throw new ConfigException(path + ": " + why(e));
    }
  }

  /** Parses YAML text, and reports its errors under this file's path. */
  public Section parse(String text) throws ConfigException {
    LoadSettings settings = LoadSettings.builder().setSchema(new FailsafeSchema()).build();
    try {
      requireKnownTags(new Parse(settings).parseString(text));
      List<Node> documents = new ArrayList<>();
      new Compose(settings).composeAllFromString(text).forEach(documents::add);
      documents.removeIf(Section::isBlank);
      if (documents.size() > 1) {
        throw error(
            documents.get(1), "a second YAML document begins here; remove the --- line above it");
      }
      if (documents.isEmpty()) {
        throw new ConfigException(
            path + ": the file has no settings; `headwater init` writes a new one");
      }
      return new Section(this, "the config", documents.get(0));
    } catch (MarkedYamlEngineException e) {
      throw syntaxError(e, text);
    } catch (ReaderException e) {
      throw new ConfigException(path + ": the file has control characters; save it as UTF-8 text");
    } catch (YamlEngineException e) {
      throw new ConfigException(path + ": " + e.getMessage());
    }
  }

  /** Reads a file in the encoding that its byte-order mark names, or else UTF-8. */
  static String readText(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      StringWriter text = new StringWriter();
      new YamlUnicodeReader(in).transferTo(text);
      return text.toString();
    }
  }

  /** A path as written in the file: a relative one starts from the file's directory. */
  public Path resolve(String written) {
    if (written.startsWith("~")) {
      throw new IllegalArgumentException("~ means nothing here; write ${HOME} or the full path");
    }
    return path.toAbsolutePath().resolveSibling(written).normalize();
  }

  /** Replaces each {@code ${NAME}}; {@code $$} before a brace stands for one dollar sign. */
  String expand(Node at, String text) throws ConfigException {
    StringBuilder expanded = new StringBuilder();
    Matcher variable = VARIABLE.matcher(text);
    while (variable.find()) {
      String value =
          variable.group(1) != null ? variable.group().substring(1) : lookUp(at, variable);
      variable.appendReplacement(expanded, Matcher.quoteReplacement(value));
    }
    return variable.appendTail(expanded).toString();
  }

  ConfigException error(Node at, String problem) {
    return error(at.getStartMark(), problem);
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
  private void requireKnownTags(Iterable<Event> events) throws ConfigException {
    for (Event event : events) {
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
  }

  private String lookUp(Node at, Matcher variable) throws ConfigException {
    if (!NAME.matcher(variable.group()).matches()) {
      throw error(
          at,
          "write a variable as ${NAME}, with letters, digits and _; $${ stands for the characters"
              + " ${");
    }
    String value = environment.get(variable.group(2));
    if (value == null) {
      String unset = "the environment variable " + variable.group(2) + " is not set";
      throw error(at, unset + "; export it, or write the value here");
    }
    return value;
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

  private ConfigException error(Optional<Mark> mark, String problem) {
    return new ConfigException(
        path + mark.map(at -> ":" + (at.getLine() + 1)).orElse("") + ": " + problem);
  }
}
