package io.headwater.core.testing;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnknownFieldSet;
import com.google.protobuf.UnknownFieldSet.Field;

/** Writes Sparkplug B messages by the field numbers of its specification. */
public final class SparkplugMessage {
  public static final long MILLIS = 1_772_608_500_000L;

  private final UnknownFieldSet.Builder fields = UnknownFieldSet.newBuilder();

  public static byte[] payload(SparkplugMessage... metrics) {
    SparkplugMessage payload = new SparkplugMessage().number(1, MILLIS);
    for (SparkplugMessage metric : metrics) {
      payload.message(2, metric);
    }
    return payload.fields.build().toByteArray();
  }

  public static SparkplugMessage metric(String name, int type) {
    return new SparkplugMessage().text(1, name).number(4, type);
  }

  public static SparkplugMessage alias(long alias) {
    return new SparkplugMessage().number(2, alias);
  }

  public static SparkplugMessage session(long bdSeq) {
    return metric("bdSeq", 8).number(11, bdSeq);
  }

  public SparkplugMessage number(int field, long value) {
    return add(field, Field.newBuilder().addVarint(value));
  }

  public SparkplugMessage single(int field, float value) {
    return add(field, Field.newBuilder().addFixed32(Float.floatToIntBits(value)));
  }

  public SparkplugMessage text(int field, String value) {
    return add(field, Field.newBuilder().addLengthDelimited(ByteString.copyFromUtf8(value)));
  }

  public SparkplugMessage message(int field, SparkplugMessage value) {
    return add(field, Field.newBuilder().addLengthDelimited(value.fields.build().toByteString()));
  }

  private SparkplugMessage add(int field, Field.Builder value) {
    fields.mergeField(field, value.build());
    return this;
  }
}
