package io.headwater.zerobus.standin;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import io.vertx.core.buffer.Buffer;
import java.time.Duration;
import java.util.List;

/** The messages of {@code databricks.zerobus.Zerobus/EphemeralStream}, by field number. */
final class IngestMessages implements Replies {
  sealed interface Request {}

  record Create(String table, boolean json) implements Request {}

  /** A batch, or a single record. Rows that came as Arrow have been turned into JSON. */
  record Ingest(long offset, List<String> rows) implements Request {}

  static Request parse(Buffer message) throws InvalidProtocolBufferException {
    UnknownFieldSet request = UnknownFieldSet.parseFrom(message.getBytes());
    if (request.hasField(1)) {
      UnknownFieldSet create = child(request, 1);
      return new Create(bytes(create, 1).toStringUtf8(), number(create, 4) == 2);
    }
    if (request.hasField(2)) {
      UnknownFieldSet record = child(request, 2);
      return new Ingest(number(record, 1), List.of(bytes(record, 3).toStringUtf8()));
    }
    UnknownFieldSet batch = child(request, 3);
    List<ByteString> rows = child(batch, 3).getField(1).getLengthDelimitedList();
    return new Ingest(number(batch, 1), rows.stream().map(ByteString::toStringUtf8).toList());
  }

  @Override
  public Buffer opened(int stream) {
    return response(1, withBytes(1, ByteString.copyFromUtf8("stream-" + stream)));
  }

  @Override
  public Buffer ack(long upToOffset, long upToRecords) {
    return response(2, withNumber(1, upToOffset));
  }

  @Override
  public Buffer closeSignal(Duration left) {
    return response(
        3, withBytes(1, withNumber(1, left.getSeconds()).concat(withNumber(2, left.getNano()))));
  }

  private static UnknownFieldSet child(UnknownFieldSet message, int field)
      throws InvalidProtocolBufferException {
    return UnknownFieldSet.parseFrom(bytes(message, field));
  }

  private static ByteString bytes(UnknownFieldSet message, int field)
      throws InvalidProtocolBufferException {
    return only(message.getField(field).getLengthDelimitedList(), field);
  }

  private static long number(UnknownFieldSet message, int field)
      throws InvalidProtocolBufferException {
    return only(message.getField(field).getVarintList(), field);
  }

  private static <T> T only(List<T> values, int field) throws InvalidProtocolBufferException {
    if (values.size() != 1) {
      throw new InvalidProtocolBufferException("Expected field " + field + " once");
    }
    return values.get(0);
  }

  static Buffer response(int field, ByteString body) {
    return Buffer.buffer(withBytes(field, body).toByteArray());
  }

  private static ByteString withBytes(int field, ByteString value) {
    return encode(field, Field.newBuilder().addLengthDelimited(value));
  }

  private static ByteString withNumber(int field, long value) {
    return encode(field, Field.newBuilder().addVarint(value));
  }

  private static ByteString encode(int field, Field.Builder value) {
    return UnknownFieldSet.newBuilder().addField(field, value.build()).build().toByteString();
  }
}
