package io.headwater.core.shape;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.decode.JsonObjectWriter;
import io.headwater.core.decode.JsonSlice;
import io.headwater.core.model.Format;
import io.headwater.core.route.ReadRules;
import io.headwater.core.route.Route;
import io.headwater.core.route.ShapeRules;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The fields that a route's {@code drop} names. An entry names every field whose path ends with it,
 * in any letter case and through arrays; after a leading dot it is a whole path. Immutable.
 */
public final class DropList {
  private static final JsonSlice NULL = JsonSlice.of("null");
  private static final JsonSlice NO_FIELDS = JsonSlice.of("{}");

  private final List<Entry> entries;
  private final String pick;
  private final boolean flatten;

  private record Entry(String keys, boolean fromTop) {
    static Entry of(String written) {
      boolean fromTop = written.startsWith(".");
      return new Entry(fromTop ? written.substring(1) : written.strip(), fromTop);
    }
  }

  public DropList(ShapeRules rules) {
    this.entries = rules.drop().stream().map(Entry::of).toList();
    this.pick = rules.pick();
    this.flatten = rules.flatten();
  }

  /** Whether a route drops the field or capture that its devices' ids come from. */
  public static boolean namesDeviceOf(Route route) {
    ReadRules reading = route.reading();
    if (reading.devicePath().isEmpty()) {
      // A raw row has a device column of its own, which is why its route drops the capture.
      return reading.format() != Format.RAW
          && route.shaping().dropsCapture(reading.deviceCapture());
    }
    ShapeRules shaping = route.shaping();
    return new DropList(shaping).covers(FieldPath.of(reading.devicePath(), shaping.pick()));
  }

  /** Whether it names the field at this path from the top of the record. */
  public boolean names(String path) {
    FieldPath place = FieldPath.of(path, pick);
    return !place.isTop() && names(place);
  }

  /** Whether it names this field, or one that holds it. */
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
          || (flatten && place.flattensTo(entry.keys()))) {
        return true;
      }
    }
    return flatten && !entries.isEmpty() && namesKey(FieldWalk.columnName(place.key()));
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
   * A value without the fields below it that are dropped. If there are none it keeps its bytes.
   * Null stands for an object that has lost all its fields.
   */
  @Nullable JsonSlice remainderOf(JsonSlice value, FieldPath place) throws IOException {
    if (entries.isEmpty() || !(value.isObject() || value.isArray())) {
      return value;
    }
    try (JsonParser parser = value.parser()) {
      parser.nextToken();
      if (!holdsDropped(parser, place)) {
        return value;
      }
    }
    try (JsonParser parser = value.parser()) {
      parser.nextToken();
      return copy(value, parser, place);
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

  /** A number alone names a key, and not that element of every array. */
  private boolean namesChild(FieldPath child) {
    return names(child) && !(child.isIndex() && namesKey(child.key()));
  }

  private boolean holdsDropped(JsonParser parser, FieldPath place) throws IOException {
    boolean isArray = parser.currentToken() == JsonToken.START_ARRAY;
    for (int index = 0; !parser.nextValue().isStructEnd(); index++) {
      FieldPath child = isArray ? place.element(index) : place.member(parser.currentName());
      if (namesChild(child)
          || (parser.currentToken().isStructStart() && holdsDropped(parser, child))) {
        return true;
      }
    }
    return false;
  }

  private @Nullable JsonSlice copy(JsonSlice whole, JsonParser parser, FieldPath place)
      throws IOException {
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      return copyElements(whole, parser, place);
    }
    if (parser.currentToken() != JsonToken.START_OBJECT) {
      return whole.current(parser);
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

  /** An element that is gone leaves {@code {}} or null, so that the others keep their indexes. */
  private JsonSlice copyElements(JsonSlice whole, JsonParser parser, FieldPath place)
      throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write('[');
    for (int index = 0; parser.nextValue() != JsonToken.END_ARRAY; index++) {
      if (index > 0) {
        out.write(',');
      }
      boolean isObject = parser.currentToken() == JsonToken.START_OBJECT;
      JsonSlice value = copyUnlessDropped(whole, parser, place.element(index));
      JsonSlice gone = isObject ? NO_FIELDS : NULL;
      out.writeBytes((value == null ? gone : value).toBytes());
    }
    out.write(']');
    return JsonSlice.of(out.toByteArray());
  }

  private @Nullable JsonSlice copyUnlessDropped(JsonSlice whole, JsonParser parser, FieldPath child)
      throws IOException {
    if (namesChild(child)) {
      parser.skipChildren();
      return null;
    }
    return copy(whole, parser, child);
  }
}
