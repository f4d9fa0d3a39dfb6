package io.headwater.grpc.zerobus;

import com.google.protobuf.WireFormat.FieldType;
import com.google.protobuf.WrappersProto;
import org.jspecify.annotations.Nullable;

/**
 * Protobuf's wrappers of one value, such as DoubleValue. A descriptor names them and lacks them.
 */
final class WrapperTypes {
  private WrapperTypes() {}

  /** The type of a wrapper's value, or null if the name is no wrapper's. */
  static @Nullable FieldType typeInside(String typeName) {
    String fullName = typeName.startsWith(".") ? typeName.substring(1) : typeName;
    return WrappersProto.getDescriptor().getMessageTypes().stream()
        .filter(wrapper -> wrapper.getFullName().equals(fullName))
        .map(wrapper -> wrapper.findFieldByNumber(1).getLiteType())
        .findFirst()
        .orElse(null);
  }
}
