package io.headwater.core.expression;

import io.headwater.core.json.JsonPath;
import io.headwater.core.json.JsonSlice;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The fields of one JSON object, by their paths from its top.
 *
 * @param alternates gives a cell's other reading by the cell's key, or null
 * @param hasCells whether the values were all sent as text
 */
public record RecordFields(
    JsonSlice record, Function<String, @Nullable JsonSlice> alternates, boolean hasCells)
    implements FieldSource {
  private static final JsonPath OWN_RECORD = new JsonPath(FieldName.RECORD);

  @Override
  public @Nullable FieldValue find(FieldName name) {
    // A sender may have an object named record too.
    JsonSlice own = name.isInRecord() ? OWN_RECORD.findIn(record) : null;
    JsonSlice value = own == null ? null : name.path().findIn(own);
    if (value != null) {
      return FieldValue.typed(value);
    }
    value = name.path().findIn(record);
    return value == null
        ? null
        : new FieldValue(value, alternates.apply(name.path().text()), hasCells);
  }

  /** A field of the object at a path; null if there is none, or the path is empty. */
  public @Nullable FieldValue findBelow(String path, FieldName name) {
    JsonSlice value = path.isEmpty() ? null : record.find(path + "." + name);
    return value == null ? null : FieldValue.typed(value);
  }
}
