package io.headwater.grpc.zerobus;

import com.google.protobuf.WireFormat.FieldType;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Protobuf's own messages of one value, which a descriptor names and cannot nest. */
final class WrapperTypes {
  private static final Map<String, FieldType> TYPES =
      Map.of(
          "google.protobuf.DoubleValue", FieldType.DOUBLE,
          "google.protobuf.FloatValue", FieldType.FLOAT,
          "google.protobuf.Int64Value", FieldType.INT64,
          "google.protobuf.UInt64Value", FieldType.UINT64,
          "google.protobuf.Int32Value", FieldType.INT32,
          "google.protobuf.UInt32Value", FieldType.UINT32,
          "google.protobuf.BoolValue", FieldType.BOOL,
          "google.protobuf.StringValue", FieldType.STRING,
          "google.protobuf.BytesValue", FieldType.BYTES);

  private WrapperTypes() {}

  /** Null if the name is no wrapper's. */
  static @Nullable FieldType typeInside(String typeName) {
    return TYPES.get(typeName.startsWith(".") ? typeName.substring(1) : typeName);
  }
}
