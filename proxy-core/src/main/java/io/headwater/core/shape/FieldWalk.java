package io.headwater.core.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.text.Text;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Drops, renames and flattens one object's fields, in one pass that copies each value's bytes. */
record FieldWalk(
    ShapeRules rules,
    String splitPath,
    DropList drop,
    JsonSlice object,
    JsonParser parser,
    ShapedColumns columns) {
  /** Bounds a path, since a long key is repeated in the name of every field below it. */
  private static final int MAX_PATH_CHARS = 1000;

  /**
   * A field, or with a separator after each text, the object whose fields are being read.
   *
   * @param name its column, unless it is renamed
   * @param keys see {@link FlatColumn#keys}
   */
  private record WalkedField(FieldPath place, String path, String name, String keys) {
    /** This field as a parent that adds no prefix to the names of its fields. */
    WalkedField unnamed() {
      return new WalkedField(place, path + ".", "", "");
    }

    WalkedField flattened(@Nullable String renamed) {
      return renamed == null
          ? new WalkedField(place, path + ".", name + "_", keys + ".")
          : new WalkedField(place, path + ".", renamed + "_", renamed + ".");
    }
  }

  /** Adds the picked object's fields, with the fields of a split array's element among them. */
  void run(FieldPath top) throws IOException, UnfitException {
    parser.nextToken();
    members(new WalkedField(top, "", "", ""), null);
  }

  /** A key in lower case, with one _ for each inner run of characters that columns forbid. */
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
  private void members(WalkedField parent, @Nullable JsonObjectWriter nested)
      throws IOException, UnfitException {
    while (parser.nextValue() != JsonToken.END_OBJECT) {
      String key = parser.currentName();
      String path = parent.path() + key;
      if (path.length() > MAX_PATH_CHARS) {
        throw new UnfitException(
            "the path " + Text.quote(path) + " has more than " + MAX_PATH_CHARS + " characters");
      }
      String name = rules.flatten() ? parent.name() + columnName(key) : nested == null ? key : path;
      FieldPath place = parent.place().member(key);
      if (drop.names(place) || drop.namesColumn(name)) {
        parser.skipChildren();
      } else {
        String keys = parent.keys().equals(parent.path()) ? path : parent.keys() + key;
        member(new WalkedField(place, path, name, keys), nested);
      }
    }
  }

  private void member(WalkedField field, @Nullable JsonObjectWriter nested)
      throws IOException, UnfitException {
    String path = field.path();
    String renamed = rules.rename().getOrDefault(path, rules.rename().get(field.name()));
    boolean isObject = parser.currentToken() == JsonToken.START_OBJECT;
    if (isObject && renamed == null && !path.isEmpty() && path.equals(splitPath)) {
      members(field.unnamed(), null);
    } else if (isObject && rules.flatten()) {
      members(field.flattened(renamed), null);
    } else {
      JsonSlice value =
          isObject && hasStepsBelow(path + ".")
              ? rebuild(field)
              : drop.remainderOf(object.current(parser), field.place());
      if (value != null && (nested == null || renamed != null)) {
        columns.addField(renamed == null ? field.name() : renamed, path, value);
        if (rules.flatten() && !isRenamedAlone(rules, path, field.name())) {
          columns.noteFlattened(new FlatColumn(field.name(), path, field.keys()));
        }
      } else if (value != null && nested != null) {
        nested.add(field.place().key(), value);
      }
    }
  }

  /** Whether the field is renamed by its path. A rename by column takes all its fields. */
  static boolean isRenamedAlone(ShapeRules rules, String path, String name) {
    return !path.equals(name) && rules.rename().containsKey(path);
  }

  /** The rest of a nested object after the route's steps, or null if nothing is left. */
  private @Nullable JsonSlice rebuild(WalkedField field) throws IOException, UnfitException {
    JsonObjectWriter rest = new JsonObjectWriter();
    members(field.unnamed(), rest);
    return rest.isEmpty() ? null : rest.finish();
  }

  private boolean hasStepsBelow(String parentPath) {
    return splitPath.startsWith(parentPath)
        || rules.rename().keySet().stream().anyMatch(path -> path.startsWith(parentPath));
  }
}
