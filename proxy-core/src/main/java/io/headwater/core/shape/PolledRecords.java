package io.headwater.core.shape;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.headwater.core.destination.Row;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.json.JsonObjectWriter;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Records of values that the gateway read itself. Their first field is the time of their receipt,
 * so it is a TIMESTAMP on any route, and is corrected with the receipt once the clock has been set.
 */
public final class PolledRecords {
  public static final String TIME = "time";

  /** Marks such a record. */
  public static final Header HEADER = Header.of(":polled", "");

  private static final Set<String> TIMESTAMPS = Set.of(TIME);
  private static final byte[] START = ("{\"" + TIME + "\":").getBytes(US_ASCII);

  private PolledRecords() {}

  /** A record that has its time, and takes further fields. */
  public static JsonObjectWriter begin(Receipt receipt) {
    return new JsonObjectWriter().add(TIME, JsonSlice.ofLong(micros(receipt)));
  }

  /** The row of such a record, or null for any other. */
  static @Nullable Row rowOf(QueuedRecord record) {
    if (!record.envelope().headers().contains(HEADER)
        || record.envelope().routing().format() != JsonFormat.JSON) {
      return null;
    }
    // Check the payload, since a Kafka or MQTT sender can forge the header.
    JsonSlice json = JsonSlice.of(record.payload());
    JsonSlice time = json.startsWith(START) ? json.find(TIME) : null;
    if (time == null || !time.isNumber()) {
      return null;
    }
    JsonSlice corrected = JsonSlice.ofLong(micros(record.envelope().receipt()));
    return new Row(json.replace(time, corrected).toBytes(), TIMESTAMPS);
  }

  /** Whole milliseconds, since finer digits would be noise that costs bytes on the uplink. */
  private static long micros(Receipt receipt) {
    return Math.floorDiv(receipt.wallMicros(), 1000) * 1000;
  }
}
