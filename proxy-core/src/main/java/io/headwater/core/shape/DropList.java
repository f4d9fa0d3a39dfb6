package io.headwater.core.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import io.headwater.core.text.Text;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The fields that a route's {@code drop} names. An entry names every field whose path ends with it,
 * in any letter case, through arrays and in JSON that a string holds; after a leading dot it is a
 * whole path. Immutable.
 */
public final class DropList {
  private static final JsonSlice NO_FIELDS = JsonSlice.of("{}");
  private static final JsonParsers EMBEDDED = JsonParsers.CHECKED.withMaxDepth(100);
  private static final Pattern KEY_IN_TEXT = Pattern.compile("\"([^\"\\\\]{1,256}+)\\\\*+\"\\s*+:");

  private final List<Entry> entries;
  private final ShapeRules rules;
  private final boolean readsStrings;

  private record Entry(String keys, boolean fromTop) {
    static Entry of(String written) {
      boolean fromTop = written.startsWith(".");
      return new Entry(fromTop ? written.substring(1) : written.strip(), fromTop);
    }
  }

  public DropList(ShapeRules rules) {
    this(rules.drop().stream().map(Entry::of).toList(), rules, true);
  }

  private DropList(List<Entry> entries, ShapeRules rules, boolean readsStrings) {
    this.entries = entries;
    this.rules = rules;
    this.readsStrings = readsStrings;
  }

  /** The same list, except that it does not look for JSON inside strings. */
  DropList outsideStrings() {
    return new DropList(entries, rules, false);
  }

  /** Whether a route drops the field or capture that its devices' ids come from. */
  public static boolean namesDeviceOf(Route route) {
    ReadRules reading = route.reading();
    if (reading.devicePath().isEmpty()) {
      // A raw row has a device column of its own, which is why its route drops the capture.
      return !reading.format().isRaw() && route.shaping().dropsCapture(reading.deviceCapture());
    }
    ShapeRules shaping = route.shaping();
    return new DropList(shaping).covers(FieldPath.of(reading.devicePath(), shaping.pick()));
  }

  /** Whether the list names the field at this path from the top of the record. */
  public boolean names(String path) {
    FieldPath place = FieldPath.of(path, rules.pick());
    return !place.isTop() && names(place);
  }

  /** Whether the list names this field, or a field that contains it. */
  boolean covers(FieldPath place) {
    for (FieldPath at = place; at != null && !at.isTop(); at = at.parent()) {
      if (names(at)) {
        return true;
      }
    }
    return false;
  }

  boolean names(FieldPath place) {
    for (Entry entry : entries) {
      if (place.endsWith(entry.keys(), entry.fromTop())
          || (rules.flatten() && place.flattensTo(entry.keys()))) {
        return true;
      }
    }
    return rules.flatten() && !entries.isEmpty() && namesKey(FieldWalk.columnName(place.key()));
  }

  boolean namesColumn(String column) {
    for (Entry entry : entries) {
      if (entry.keys().equalsIgnoreCase(column)) {
        return true;
      }
    }
    return false;
  }

  /**
   * A value without its dropped fields. A value with nothing to drop keeps its bytes. Null stands
   * for an object that has lost all its fields.
   *
   * @throws UnfitException if a string has a dropped field that cannot be taken out of it
   */
  @Nullable JsonSlice remainderOf(JsonSlice value, FieldPath place)
      throws IOException, UnfitException {
    if (entries.isEmpty()) {
      return value;
    }
    if (!value.isObject() && !value.isArray()) {
      return remainderOfScalar(value, place);
    }
    try (JsonParser parser = value.parser()) {
      parser.nextToken();
      if (!holdsDropped(value, parser, place)) {
        return value;
      }
    }
    try (JsonParser parser = value.parser()) {
      parser.nextToken();
      return copy(value, parser, place);
    }
  }

  private @Nullable JsonSlice remainderOfScalar(JsonSlice value, FieldPath place)
      throws IOException, UnfitException {
    // A string with no escape holds no JSON key, since a key's quotes would be escaped.
    if (!readsStrings || !value.hasEscape()) {
      return value;
    }
    String text = value.text().strip();
    JsonSlice whole = JsonSlice.of(text);
    JsonSlice rest = isStructure(whole) ? outsideStrings().remainderOf(whole, place) : whole;
    if (rest == null) {
      return null;
    }
    for (Matcher key = KEY_IN_TEXT.matcher(rest.toString()); key.find(); ) {
      if (namesKey(key.group(1).strip())) {
        throw new UnfitException(
            "the text of %s has the dropped field %s"
                    .formatted(Text.quote(place.key()), Text.quote(key.group(1)))
                + ", and is no JSON that it can be taken out of: add that text's field to drop");
      }
    }
    return rest.hasSameBytes(whole) ? value : JsonSlice.string(rest.toString());
  }

  private static boolean isStructure(JsonSlice text) {
    if (!text.isObject() && !text.isArray()) {
      return false;
    }
    try (JsonParser parser = EMBEDDED.createParser(text.toBytes())) {
      while (parser.nextToken() != null && !parser.getParsingContext().inRoot()) {
        parser.finishToken();
      }
      return parser.nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }

  private boolean namesKey(String key) {
    for (Entry entry : entries) {
      if (!entry.fromTop() && entry.keys().equalsIgnoreCase(key)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the list names the child. A number alone names a key, and no array's element. */
  private boolean namesChild(FieldPath child) {
    return names(child) && !(child.isIndex() && namesKey(child.key()));
  }

  private boolean holdsDropped(JsonSlice whole, JsonParser parser, FieldPath place)
      throws IOException, UnfitException {
    boolean isArray = parser.currentToken() == JsonToken.START_ARRAY;
    for (int index = 0; !parser.nextValue().isStructEnd(); index++) {
      FieldPath child = isArray ? place.element(index) : place.member(parser.currentName());
      if (namesChild(child)
          || (parser.currentToken().isStructStart() && holdsDropped(whole, parser, child))) {
        return true;
      }
      if (parser.currentToken() == JsonToken.VALUE_STRING) {
        JsonSlice string = whole.current(parser);
        JsonSlice rest = remainderOfScalar(string, child);
        if (rest == null || !rest.hasSameBytes(string)) {
          return true;
        }
      }
    }
    return false;
  }

  private @Nullable JsonSlice copy(JsonSlice whole, JsonParser parser, FieldPath place)
      throws IOException, UnfitException {
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      return copyElements(whole, parser, place);
    }
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      return remainderOfScalar(whole.current(parser), place);
    }
    JsonObjectWriter rest = new JsonObjectWriter();
    boolean hadFields = false;
    while (parser.nextValue() != JsonToken.END_OBJECT) {
      hadFields = true;
      FieldPath member = place.member(parser.currentName());
      JsonSlice value = copyUnlessDropped(whole, parser, member);
      if (value != null) {
        rest.add(member.key(), value);
      }
    }
    return hadFields && rest.isEmpty() ? null : rest.finish();
  }

  /** Copies an array. A dropped element leaves {@code {}} or null, to keep the indexes. */
  private JsonSlice copyElements(JsonSlice whole, JsonParser parser, FieldPath place)
      throws IOException, UnfitException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write('[');
    for (int index = 0; parser.nextValue() != JsonToken.END_ARRAY; index++) {
      if (index > 0) {
        out.write(',');
      }
      boolean isObject = parser.currentToken() == JsonToken.START_OBJECT;
      JsonSlice value = copyUnlessDropped(whole, parser, place.element(index));
      JsonSlice gone = isObject ? NO_FIELDS : JsonSlice.NULL;
      out.writeBytes((value == null ? gone : value).toBytes());
    }
    out.write(']');
    return JsonSlice.of(out.toByteArray());
  }

  private @Nullable JsonSlice copyUnlessDropped(JsonSlice whole, JsonParser parser, FieldPath child)
      throws IOException, UnfitException {
    if (namesChild(child)) {
      parser.skipChildren();
      return null;
    }
    return copy(whole, parser, child);
  }
}
