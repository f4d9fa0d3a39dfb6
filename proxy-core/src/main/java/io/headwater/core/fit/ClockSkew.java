package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.destination.Encoding;
import io.headwater.core.destination.Row;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** How far a device's clock is from the gateway's. */
public final class ClockSkew {
  private ClockSkew() {}

  /** The route's time field less the time of receipt, or null if either cannot be trusted. */
  public static @Nullable Duration of(Draft draft, Encoding encoding) {
    if (draft.clock() == ClockHistory.Quality.UNSYNCED) {
      return null;
    }
    Row row = draft.shaped().row();
    long received = draft.record().envelope().receipt().wallMicros();
    Terms terms =
        new Terms(
            null, draft.shaped().rules(), encoding, row.timestampFields(), received, false, false);
    try (JsonParser parser = JsonText.FACTORY.createParser(row.json())) {
      parser.nextToken();
      while (parser.nextToken() == JsonToken.FIELD_NAME) {
        String field = parser.currentName();
        if (parser.nextToken() != JsonToken.VALUE_NULL && terms.isTimeField(field)) {
          long micros = terms.times(field).micros(parser.getText(), false);
          return Duration.of(micros - received, ChronoUnit.MICROS);
        }
        parser.skipChildren();
      }
      return null;
    } catch (IOException | Misfit notATime) {
      return null;
    }
  }
}
