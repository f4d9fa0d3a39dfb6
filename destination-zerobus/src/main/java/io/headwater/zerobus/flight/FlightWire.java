package io.headwater.zerobus.flight;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnsafeByteOperations;
import io.headwater.zerobus.arrow.ArrowMessage;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The messages of {@code DoPut}, with the metadata that Zerobus puts in them. */
final class FlightWire {
  static final ServiceMethod<Buffer, Buffer> DO_PUT =
      ServiceMethod.client(
          ServiceName.create("arrow.flight.protocol", "FlightService"),
          "DoPut",
          GrpcMessageEncoder.IDENTITY,
          GrpcMessageDecoder.IDENTITY);

  // The fields of FlightData, and of PutResult.
  private static final int DATA_HEADER = 2;
  private static final int APP_METADATA = 3;
  private static final int DATA_BODY = 1000;
  private static final int REPLY_METADATA = 1;

  /**
   * A {@code PutResult}.
   *
   * @param offset the last message that is durable, or -1
   * @param rows the rows that are durable since the call began
   * @param isRotation whether the server is about to end the call
   */
  record Reply(long offset, long rows, boolean isRotation) {}

  private FlightWire() {}

  static Buffer schema(byte[] header) {
    return Buffer.buffer(
        UnknownFieldSet.newBuilder().addField(DATA_HEADER, field(header)).build().toByteArray());
  }

  static Buffer batch(ArrowMessage message, long offset) {
    return Buffer.buffer(
        UnknownFieldSet.newBuilder()
            .addField(DATA_HEADER, field(message.header()))
            .addField(APP_METADATA, field(("{\"offset_id\":" + offset + "}").getBytes(UTF_8)))
            .addField(DATA_BODY, field(message.body()))
            .build()
            .toByteArray());
  }

  /** Parses a reply, or returns null if the bytes are not an ack. */
  static @Nullable Reply reply(Buffer bytes) {
    try {
      List<ByteString> metadata =
          UnknownFieldSet.parseFrom(bytes.getBytes())
              .getField(REPLY_METADATA)
              .getLengthDelimitedList();
      if (metadata.size() != 1 || !metadata.get(0).toStringUtf8().strip().startsWith("{")) {
        return null;
      }
      JsonObject json = new JsonObject(metadata.get(0).toStringUtf8());
      Long offset = whole(json.getValue("ack_up_to_offset"));
      Long rows = whole(json.getValue("ack_up_to_records"));
      return offset == null || rows == null
          ? null
          : new Reply(offset, rows, json.getValue("close_stream_duration_ms") != null);
    } catch (InvalidProtocolBufferException | DecodeException unreadable) {
      return null;
    }
  }

  private static @Nullable Long whole(@Nullable Object value) {
    return value instanceof Integer || value instanceof Long ? ((Number) value).longValue() : null;
  }

  private static UnknownFieldSet.Field field(byte[] bytes) {
    return UnknownFieldSet.Field.newBuilder()
        .addLengthDelimited(UnsafeByteOperations.unsafeWrap(bytes))
        .build();
  }
}
