package io.headwater.system.routes;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;

/** Writes Sparkplug B messages by the field numbers of its specification. */
final class Proto {
  static final long MILLIS = 1_772_608_500_000L;

  private final UnknownFieldSet.Builder fields = UnknownFieldSet.newBuilder();

  static byte[] payload(Proto... metrics) {
    Proto payload = new Proto().number(1, MILLIS);
    for (Proto metric : metrics) {
      payload.message(2, metric);
    }
    return payload.fields.build().toByteArray();
  }

  static Proto metric(String name, int type) {
    return new Proto().text(1, name).number(4, type);
  }

  static Proto alias(long alias) {
    return new Proto().number(2, alias);
  }

  static Proto session(long bdSeq) {
    return metric("bdSeq", 8).number(11, bdSeq);
  }

  Proto number(int field, long value) {
    return add(field, Field.newBuilder().addVarint(value));
  }

  Proto single(int field, float value) {
    return add(field, Field.newBuilder().addFixed32(Float.floatToIntBits(value)));
  }

  Proto text(int field, String value) {
    return add(field, Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(value)));
  }

  Proto message(int field, Proto value) {
    return add(field, Field.newBuilder().addLengthDelimited(value.fields.build().toByteString()));
  }

  private Proto add(int field, Field.Builder value) {
    fields.mergeField(field, value.build());
    return this;
  }
}
