package io.headwater.core.fit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.convert.Misfit;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.JsonText;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.text.Text;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Reads the time of a record's event from its route's time field. */
public final class EventTime {
  private EventTime() {}

  /** How far the device's clock is ahead of the gateway's, or null if either is unreliable. */
  public static @Nullable Duration skew(ShapedRecord shaped) {
    if (shaped.clock() == ClockHistory.Quality.UNSYNCED) {
      return null;
    }
    FitContext context = FitContext.of(shaped, null, false);
    try (JsonParser parser = JsonParsers.CHECKED.createParser(shaped.row().json())) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String field = parser.currentName();
        if (parser.nextToken() != JsonToken.VALUE_NULL && context.isTimeField(field)) {
          long micros = context.timeConverter(field).micros(parser.getText(), false);
          return Duration.of(micros - context.timeContext().receivedMicros(), ChronoUnit.MICROS);
        }
        parser.skipChildren();
      }
      return null;
    } catch (IOException | Misfit notATime) {
      return null;
    }
  }

  /** Fills a column with the event's time, else the time of receipt, unless the row fills it. */
  static ShapedRecord addColumn(ShapedRecord shaped, String column) throws UnfitException {
    Row row = shaped.row();
    FitContext context = FitContext.of(shaped, null, false);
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
            return shaped;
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
    byte[] json = put(row.json(), name, nullAt, micros);
    return shaped.withRow(new Row(json, RowMaker.with(row.timestampFields(), name)));
  }

  /** Reads the text of one of a row's time fields, as microseconds since 1970. */
  public static long read(ShapedRecord shaped, String field, String time) throws UnfitException {
    return read(FitContext.of(shaped, null, false), field, time);
  }

  private static long read(FitContext context, String field, String time) throws UnfitException {
    try {
      return context.timeConverter(field).micros(time, false);
    } catch (Misfit misfit) {
      String holds = "the time field " + Text.quote(field) + " holds " + Text.quote(time);
      throw new UnfitException(holds + ", which is not a time" + misfit.suffix());
    }
  }

  /** Writes the time over the null at {@code nullAt}, or as a new last field if that is -1. */
  private static byte[] put(byte[] json, String name, int nullAt, long micros) {
    if (nullAt < 0) {
      return JsonEditor.join(
          json, ("{" + JsonText.quote(name) + ":" + micros + "}").getBytes(UTF_8));
    }
    JsonEditor editor = new JsonEditor(json);
    editor.replace(nullAt, nullAt + "null".length(), Long.toString(micros));
    return editor.result();
  }
}
