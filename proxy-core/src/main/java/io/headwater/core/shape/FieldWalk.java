package io.headwater.core.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.decode.JsonObjectWriter;
import io.headwater.core.decode.JsonSlice;
import io.headwater.core.model.Text;
import io.headwater.core.route.ShapeRules;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Drops, renames and flattens one object's fields, in one pass that copies each value's bytes. */
final class FieldWalk {
  /** A long key is repeated in the name of every field below it. */
  private static final int MAX_PATH_CHARS = 1000;

  private final ShapeRules rules;
  private final String splitPath;
  private final JsonSlice object;
  private final JsonParser parser;
  private final Columns columns;

  private FieldWalk(
      ShapeRules rules, String splitPath, JsonSlice object, JsonParser parser, Columns columns) {
    this.rules = rules;
    this.splitPath = splitPath;
    this.object = object;
    this.parser = parser;
    this.columns = columns;
  }

  /** Adds the object's fields. Those of the element at {@code splitPath} count as its own. */
  static void run(ShapeRules rules, String splitPath, JsonSlice object, Columns columns)
      throws IOException, UnfitException {
    try (JsonParser parser = object.parser()) {
      parser.nextToken();
      new FieldWalk(rules, splitPath, object, parser, columns).members("", "", null);
    }
  }

  /** In lower case, with one _ for each inner run of characters that a column cannot have. */
  static String columnName(String key) {
    StringBuilder name = new StringBuilder(key.length());
    boolean gap = false;
    for (int at = 0; at < key.length(); at += Character.charCount(key.codePointAt(at))) {
      int next = key.codePointAt(at);
      if (Character.isLetterOrDigit(next) || next == '_') {
        name.append(gap && !name.isEmpty() ? "_" : "").appendCodePoint(Character.toLowerCase(next));
        gap = false;
      } else {
        gap = true;
      }
    }
    return name.isEmpty() ? "_" : name.toString();
  }

  /** Reads to the end of an object, into {@code nested} or else into the row. */
  private void members(String parentPath, String prefix, @Nullable JsonObjectWriter nested)
      throws IOException, UnfitException {
    while (parser.nextValue() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      String path = parentPath + key;
      if (path.length() > MAX_PATH_CHARS) {
        throw new UnfitException(
            "the path " + Text.quote(path) + " has more than " + MAX_PATH_CHARS + " characters");
      }
      String name = rules.flatten() ? prefix + columnName(key) : nested == null ? key : path;
      if (rules.drop().contains(path) || rules.drop().contains(name)) {
        parser.skipChildren();
      } else {
        member(key, path, name, nested);
      }
    }
  }

  private void member(String key, String path, String name, @Nullable JsonObjectWriter nested)
      throws IOException, UnfitException {
    String renamed = rules.rename().getOrDefault(path, rules.rename().get(name));
    String column = renamed == null ? name : renamed;
    boolean isObject = parser.currentToken() == JsonToken.START_OBJECT;
    if (isObject && renamed == null && !path.isEmpty() && path.equals(splitPath)) {
      members(path + ".", "", null);
    } else if (isObject && rules.flatten()) {
      members(path + ".", column + "_", null);
    } else {
      JsonSlice value =
          isObject && hasStepsBelow(path + ".") ? rebuild(path) : object.current(parser);
      if (value != null && (nested == null || renamed != null)) {
        columns.addField(column, path, value);
      } else if (value != null && nested != null) {
        nested.add(key, value);
      }
    }
  }

  /** What the steps leave of a nested object, or null if nothing. */
  private @Nullable JsonSlice rebuild(String path) throws IOException, UnfitException {
    JsonObjectWriter rest = new JsonObjectWriter();
    members(path + ".", "", rest);
    return rest.isEmpty() ? null : rest.finish();
  }

  private boolean hasStepsBelow(String parentPath) {
    return splitPath.startsWith(parentPath)
        || rules.drop().stream().anyMatch(path -> path.startsWith(parentPath))
        || rules.rename().keySet().stream().anyMatch(path -> path.startsWith(parentPath));
  }
}
