package io.headwater.core.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.json.JsonSlice;
import io.headwater.core.value.CellValue;
import org.jspecify.annotations.Nullable;

/**
 * A field's value, or an expression's result.
 *
 * @param alternate a cell's other reading, if it has one that is spelled differently
 * @param isCell whether it was sent as text with no type, and so serves as text whatever it spells
 */
public record FieldValue(JsonSlice json, @Nullable JsonSlice alternate, boolean isCell) {
  public static final FieldValue NULL = typed(JsonSlice.NULL);

  public FieldValue {
    isCell |= alternate != null;
  }

  public static FieldValue typed(JsonSlice json) {
    return new FieldValue(json, null, false);
  }

  /** A capture or a header, which is text and also serves as the number that it spells. */
  public static FieldValue ofText(String text) {
    String typed = CellValue.of(text).json(text.indexOf(',') < 0 ? "." : "");
    return new FieldValue(JsonSlice.string(text), typed == null ? null : JsonSlice.of(typed), true);
  }

  /** Whether the value is null, or a cell that stands for none, such as NaN. */
  public boolean isNull() {
    return json.isNull() || (alternate != null && alternate.isNull());
  }

  /** A string's content, a cell as it was written, or the JSON of any other value. */
  public String asWritten() {
    JsonSlice text = alternate != null && alternate.isString() ? alternate : json;
    return text.isString() && !text.hasEscape()
        ? new String(text.bytes(), text.start() + 1, text.length() - 2, UTF_8)
        : text.text();
  }

  /** The reading for a number or a boolean. Two possible numbers come as an array. */
  JsonSlice asTyped() {
    return alternate != null && json.isString() ? alternate : json;
  }
}
