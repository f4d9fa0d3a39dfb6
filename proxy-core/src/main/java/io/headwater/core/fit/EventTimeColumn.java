package io.headwater.core.fit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.convert.Misfit;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.JsonText;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.io.IOException;

/** Fills a column with the route's time field, else the time of receipt, unless the row does. */
final class EventTimeColumn {
  private EventTimeColumn() {}

  static Row add(ShapedRecord shapedRecord, String column) throws UnfitException {
    Row row = shapedRecord.shaped().row();
    FitContext context = FitContext.withoutTable(shapedRecord);
    String name = column;
    int nullAt = -1;
    String timeField = null;
    String time = "";
    try (JsonParser parser = JsonParsers.CHECKED.createParser(row.json())) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new UnfitException("the row is not a JSON object");
      }
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String field = parser.currentName();
        boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
        if (field.equalsIgnoreCase(column)) {
          if (!isNull) {
            return row;
          }
          name = field;
          nullAt = (int) parser.currentTokenLocation().getByteOffset();
        } else if (!isNull && context.isTimeField(field)) {
          if (timeField != null) {
            throw new UnfitException(
                "two fields, one of them " + Text.quote(field) + ", are the time_field");
          }
          timeField = field;
          time = parser.getText();
        }
        parser.skipChildren();
      }
    } catch (IOException e) {
      throw new UnfitException("the row is not valid JSON");
    }
    long micros =
        timeField == null ? context.timeContext().receivedMicros() : read(context, timeField, time);
    return new Row(
        put(row.json(), name, nullAt, micros), RowMaker.with(row.timestampFields(), name));
  }

  private static long read(FitContext context, String field, String time) throws UnfitException {
    try {
      return context.timeConverter(field).micros(time, false);
    } catch (Misfit misfit) {
      throw new UnfitException(
          "the time field "
              + Text.quote(field)
              + " holds "
              + Text.quote(time)
              + ", which is not a time"
              + misfit.suffix());
    }
  }

  private static byte[] put(byte[] json, String name, int nullAt, long micros) {
    if (nullAt < 0) {
      return RowMaker.join(json, ("{" + JsonText.quote(name) + ":" + micros + "}").getBytes(UTF_8));
    }
    JsonEditor editor = new JsonEditor(json);
    editor.replace(nullAt, nullAt + "null".length(), Long.toString(micros));
    return editor.result();
  }
}
