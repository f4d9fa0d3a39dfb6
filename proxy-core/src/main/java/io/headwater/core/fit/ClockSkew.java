package io.headwater.core.fit;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.fit.convert.Misfit;
import io.headwater.core.json.JsonParsers;
import java.io.IOException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** How far a device's clock is from the gateway's. */
public final class ClockSkew {
  private ClockSkew() {}

  /** The route's time field less the time of receipt, or null if either cannot be trusted. */
  public static @Nullable Duration of(ShapedRecord shapedRecord) {
    if (shapedRecord.clock() == ClockHistory.Quality.UNSYNCED) {
      return null;
    }
    FitContext context = FitContext.withoutTable(shapedRecord);
    try (JsonParser parser = JsonParsers.CHECKED.createParser(shapedRecord.shaped().row().json())) {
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
}
