package io.headwater.core.shape;

import io.headwater.core.destination.Row;
import io.headwater.core.expression.FieldValue;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.json.PlainJson;
import io.headwater.core.text.Text;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers further columns for one finished row, whose other bytes stay as they are. */
final class RowAdditions {
  private final Row row;

  /** The row's own values for names that may be added, in the row's order. */
  private final Map<String, JsonSlice> own = new LinkedHashMap<>();

  private final Map<String, FieldValue> added = new LinkedHashMap<>();
  private final Map<String, FieldValue> hidden = new HashMap<>();

  /** {@code names} has every column that may be added. */
  RowAdditions(Row row, Set<String> names) {
    this.row = row;
    PlainJson members = new PlainJson(row.json());
    while (members.next()) {
      String name = members.key();
      if (names.contains(name)) {
        own.put(name, members.value());
      }
    }
    if (!members.wasPlain()) {
      JsonSlice.of(row.json())
          .forEach(
              (name, value) -> {
                if (names.contains(name)) {
                  own.put(name, value);
                }
              });
    }
  }

  /** The value that was added under a name, or null. */
  @Nullable FieldValue find(String name) {
    FieldValue value = added.get(name);
    return value != null ? value : hidden.get(name);
  }

  /** Adds a column. The row may have it already, if one of the two is null or they agree. */
  void add(String name, String step, FieldValue value) throws UnfitException {
    FieldValue earlier = added.get(name);
    JsonSlice sent = own.get(name);
    if (earlier == null && sent != null) {
      String other = row.alternateReadings().get(name);
      earlier = new FieldValue(sent, other == null ? null : JsonSlice.of(other), false);
    }
    if (earlier == null || earlier.json().isNull()) {
      replace(name, value);
    } else if (!value.json().isNull()
        && !earlier.json().hasSameBytes(value.json())
        && !earlier.asWritten().equals(value.asWritten())) {
      throw new UnfitException(
          "%s gives the column %s, which the row has with another value: rename or drop one"
              .formatted(step, Text.quote(name)));
    }
  }

  void replace(String name, FieldValue value) {
    added.put(name, value);
  }

  /** Notes a value that {@link #find} gives, and that the row does not get. */
  void addHidden(String name, FieldValue value) {
    hidden.put(name, value);
  }

  Row finish() {
    JsonEditor editor = new JsonEditor(row.json());
    own.forEach(
        (name, old) -> {
          FieldValue value = added.get(name);
          if (value != null) {
            editor.replace(old.start(), old.start() + old.length(), value.json().toString());
          }
        });
    JsonObjectWriter appended = new JsonObjectWriter();
    Map<String, String> alternates = new HashMap<>(row.alternateReadings());
    added.forEach(
        (name, value) -> {
          if (!own.containsKey(name)) {
            appended.add(name, value.json());
          }
          if (value.alternate() == null) {
            alternates.remove(name);
          } else {
            alternates.put(name, value.alternate().toString());
          }
        });
    byte[] json = JsonEditor.join(editor.result(), appended.finish().toBytes());
    return new Row(json, row.timestampFields()).withAlternateReadings(alternates);
  }
}
