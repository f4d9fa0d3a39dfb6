package io.headwater.core.arrow;

import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import io.headwater.core.protobuf.ProtoWriter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A reply of {@code DoPut}. The first says that the stream is ready, with the offset -1.
 *
 * @param offset the last batch that is durable as a whole, or -1
 * @param rows the rows that are durable since the call began, which may end within a batch
 * @param closesIn the time until the server ends the call, if it is about to
 */
public record FlightAck(long offset, long rows, @Nullable Duration closesIn) {
  private static final int APP_METADATA = 1;
  private static final String OFFSET = "ack_up_to_offset";
  private static final String ROWS = "ack_up_to_records";
  private static final String CLOSE = "close_stream_duration_ms";

  /** Parses a reply, or returns null if the bytes are not an ack. */
  public static @Nullable FlightAck read(byte[] bytes) {
    AppMetadata metadata;
    try {
      metadata = AppMetadata.read(new ProtoView(bytes).value(APP_METADATA));
    } catch (Malformed notProtobuf) {
      return null;
    }
    Long offset = metadata.whole(OFFSET);
    Long rows = metadata.whole(ROWS);
    Long close = metadata.whole(CLOSE);
    return offset == null || rows == null
        ? null
        : new FlightAck(offset, rows, close == null ? null : Duration.ofMillis(close));
  }

  public byte[] toBytes() {
    String close = closesIn == null ? "" : ",\"" + CLOSE + "\":" + closesIn.toMillis();
    String json = "{\"" + OFFSET + "\":" + offset + ",\"" + ROWS + "\":" + rows + close + "}";
    return new ProtoWriter().text(APP_METADATA, json).toByteArray();
  }
}
