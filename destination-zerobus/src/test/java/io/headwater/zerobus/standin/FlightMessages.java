package io.headwater.zerobus.standin;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The messages of {@code arrow.flight.protocol.FlightService/DoPut}, by field number. */
final class FlightMessages implements Replies {
  private static final Pattern OFFSET =
      Pattern.compile("\\{\\s*\"offset_id\":\\s*(\\d{1,18})\\s*}");

  /** A {@code FlightData}. A field that was left out is empty. */
  record Data(ByteString descriptor, ByteString header, ByteString metadata, ByteString body) {
    boolean hasOnlyHeader() {
      return descriptor.isEmpty() && metadata.isEmpty() && body.isEmpty();
    }

    long offset() throws InvalidProtocolBufferException {
      Matcher offset = OFFSET.matcher(metadata.toStringUtf8());
      if (!offset.matches()) {
        throw new InvalidProtocolBufferException("A batch's app_metadata has no offset_id.");
      }
      return Long.parseLong(offset.group(1));
    }
  }

  static Data parse(Buffer message) throws InvalidProtocolBufferException {
    UnknownFieldSet data = UnknownFieldSet.parseFrom(message.getBytes());
    return new Data(bytes(data, 1), bytes(data, 2), bytes(data, 3), bytes(data, 1000));
  }

  @Override
  public Buffer opened(int stream) {
    return ack(-1, 0);
  }

  @Override
  public Buffer ack(long upToOffset, long upToRecords) {
    return putResult(progress(upToOffset, upToRecords));
  }

  /** In the form that says nothing of what has been stored, which a client must not believe. */
  @Override
  public Buffer closeSignal(Duration left) {
    return putResult(progress(-1, 0).put("close_stream_duration_ms", left.toMillis()));
  }

  private static JsonObject progress(long offset, long records) {
    return JsonObject.of("ack_up_to_offset", offset, "ack_up_to_records", records);
  }

  private static Buffer putResult(JsonObject metadata) {
    return IngestMessages.response(1, ByteString.copyFromUtf8(metadata.encode()));
  }

  private static ByteString bytes(UnknownFieldSet message, int field) {
    List<ByteString> values = message.getField(field).getLengthDelimitedList();
    return values.isEmpty() ? ByteString.EMPTY : values.get(values.size() - 1);
  }
}
