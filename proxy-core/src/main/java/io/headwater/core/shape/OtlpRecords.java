package io.headwater.core.shape;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.headwater.core.destination.Row;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.json.JsonEditor;
import io.headwater.core.json.JsonParsers;
import io.headwater.core.json.Utf8;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import java.io.IOException;
import java.util.Set;

/**
 * The queued form of rows made from OTLP. Each row repeats its resource and scope, which are often
 * most of it, so the queue holds those columns once for many records, as a JSON object in a header.
 */
public final class OtlpRecords {
  private static final String HEADER = ":otlp";
  private static final String TIME = "time";
  private static final Set<String> TIMESTAMPS = Set.of(TIME);
  private static final JsonParsers STRICT =
      new JsonParsers(
          JsonFactory.builder()
              .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
              .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
              .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxNameLength(Integer.MAX_VALUE).build())
              .build());

  private OtlpRecords() {}

  /** The one header of such records, with the columns that they share. */
  public static Header header(byte[] sharedColumns) {
    return new Header(HEADER, sharedColumns);
  }

  public static boolean covers(Envelope envelope) {
    return envelope.headers().size() == 1
        && envelope.headers().get(0).name().equals(HEADER)
        && !envelope.routing().namedTable().isEmpty()
        && envelope.routing().format() == JsonFormat.JSON;
  }

  /** The row gets a route's fit rules, so a body such as "12" stays a string in its VARIANT. */
  static ShapedRow shape(QueuedRecord record) throws UnfitException {
    byte[] row = JsonEditor.join(record.payload(), record.envelope().headers().get(0).value());
    // Check the row, since a Kafka or MQTT sender can forge the header.
    if (Utf8.firstInvalid(row) >= 0 || !isRow(row)) {
      throw new UnfitException("the record and its " + HEADER + " header make no row");
    }
    return new ShapedRow(new Row(row, TIMESTAMPS), FitRules.PLAIN_ROUTE);
  }

  private static boolean isRow(byte[] row) {
    try (JsonParser parser = STRICT.createParser(row)) {
      boolean hasTime = false;
      parser.nextToken();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        if (parser.nextToken() == JsonToken.VALUE_NUMBER_INT && name.equals(TIME)) {
          hasTime = parser.getLongValue() >= 0;
        }
        parser.skipChildren();
      }
      return hasTime && parser.nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }
}
