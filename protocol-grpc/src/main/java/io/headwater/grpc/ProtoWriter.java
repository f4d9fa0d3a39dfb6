package io.headwater.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;
import java.time.Duration;

/** Writes a small protobuf message by field numbers. */
public final class ProtoWriter {
  private final UnknownFieldSet.Builder fields = UnknownFieldSet.newBuilder();

  public ProtoWriter varint(int field, long value) {
    fields.mergeField(field, Field.newBuilder().addVarint(value).build());
    return this;
  }

  public ProtoWriter bytes(int field, byte[] value) {
    fields.mergeField(
        field, Field.newBuilder().addLengthDelimited(ByteString.copyFrom(value)).build());
    return this;
  }

  public ProtoWriter text(int field, String value) {
    return bytes(field, value.getBytes(UTF_8));
  }

  public ProtoWriter message(int field, ProtoWriter value) {
    return bytes(field, value.toBytes());
  }

  /** As a {@code google.protobuf.Duration}. */
  public ProtoWriter duration(int field, Duration value) {
    return message(
        field, new ProtoWriter().varint(1, value.toSeconds()).varint(2, value.toNanosPart()));
  }

  public byte[] toBytes() {
    return fields.build().toByteArray();
  }
}
