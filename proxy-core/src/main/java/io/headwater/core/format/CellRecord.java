package io.headwater.core.format;

import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Refusal;
import io.headwater.core.value.CellValue;
import org.jspecify.annotations.Nullable;

/** Writes a record of text cells and their {@link AlternateReadings}. Keys must be distinct. */
public final class CellRecord {
  private final DecodeLimit limit;
  private final JsonObjectWriter fields = new JsonObjectWriter();
  private @Nullable JsonObjectWriter others;

  public CellRecord(DecodeLimit limit) {
    this.limit = limit;
  }

  public void addNull(String key) throws Refusal {
    add(key, "", JsonSlice.NULL, null);
  }

  /**
   * Adds a cell.
   *
   * @param typed the JSON of its reading as a number, a boolean or null, if it has one
   * @param isText whether it is more likely text, even so
   */
  public void add(String key, String text, @Nullable String typed, boolean isText) throws Refusal {
    limit.requireText(fields.length(), text);
    if (typed == null) {
      add(key, text, JsonSlice.string(text), null);
    } else if (isText) {
      add(key, text, JsonSlice.string(text), JsonSlice.of(typed));
    } else {
      // A text column gets a number or boolean as spelled, so that needs no second reading.
      boolean isSpelledSo = typed.equals(text) && !typed.equals("null");
      add(key, text, JsonSlice.of(typed), isSpelledSo ? null : JsonSlice.string(text));
    }
  }

  /** Adds a bare value or a form's field, whose type no other cells in a column can show. */
  public void addAlone(String key, String text, String decimalMark) throws Refusal {
    CellValue value = CellValue.of(text);
    // Programs write a decimal point, even if the route's files have a decimal comma.
    String mark = text.indexOf(',') < 0 ? "." : decimalMark;
    boolean mayBeList = mark.isEmpty() && text.indexOf('.') < 0;
    boolean isText =
        switch (value.kind()) {
          case NUMBER -> mayBeList || value.isVersionIn(key) || !value.isWrittenWith(mark);
          case NULL, BOOLEAN -> false;
          case EMPTY, CODE, WORD -> true;
        };
    add(key, text, value.json(mark), isText);
  }

  public JsonSlice finish() {
    return others == null
        ? fields.finish()
        : new JsonObjectWriter().add(AlternateReadings.KEY, others.finish()).finishWith(fields);
  }

  private void add(String key, String text, JsonSlice own, @Nullable JsonSlice other)
      throws Refusal {
    if (key.equals(AlternateReadings.KEY)) {
      throw Refusal.undecodable("the name " + AlternateReadings.KEY + " is the gateway's own");
    }
    limit.requireText((long) fields.length() + text.length(), key);
    fields.add(key, own);
    if (other != null) {
      others = (others == null ? new JsonObjectWriter() : others).add(key, other);
    }
  }
}
