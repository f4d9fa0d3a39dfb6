package io.headwater.core.arrow;

import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoView.Malformed;
import io.headwater.core.protobuf.ProtoWriter;
import org.jspecify.annotations.Nullable;

/**
 * A request of {@code DoPut}.
 *
 * @param header an Arrow IPC message: the schema, or the description of a batch
 * @param offset the batch's number in its stream, or null if it states none
 * @param body the batch's buffers
 */
public record FlightData(ProtoView header, @Nullable Long offset, ProtoView body) {
  public static final String SERVICE = "arrow.flight.protocol.FlightService";
  public static final String METHOD = "DoPut";

  /**
   * The only column of a stream whose rows are JSON objects in text. One gateway sends these to
   * another whose table has no fixed columns.
   */
  public static final String JSON_ROW_COLUMN = ":json";

  private static final int DATA_HEADER = 2;
  private static final int APP_METADATA = 3;
  private static final int DATA_BODY = 1000;
  private static final String OFFSET = "offset_id";

  public static byte[] schema(byte[] header) {
    return new ProtoWriter().bytes(DATA_HEADER, header).toByteArray();
  }

  public static byte[] batch(byte[] header, long offset, byte[] body) {
    return new ProtoWriter(header.length + body.length + 64)
        .bytes(DATA_HEADER, header)
        .text(APP_METADATA, "{\"" + OFFSET + "\":" + offset + "}")
        .bytes(DATA_BODY, body)
        .toByteArray();
  }

  /** Reads a request in place. */
  public static FlightData read(byte[] bytes) throws Malformed {
    ProtoView message = new ProtoView(bytes);
    Long offset = AppMetadata.read(message.value(APP_METADATA)).whole(OFFSET);
    return new FlightData(message.value(DATA_HEADER), offset, message.value(DATA_BODY));
  }
}
