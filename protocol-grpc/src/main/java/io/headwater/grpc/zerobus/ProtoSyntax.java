package io.headwater.grpc.zerobus;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FeatureSet.FieldPresence;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto.Label;
import java.util.List;

/**
 * The syntax of a message, which says what a field that is not sent means: nothing in proto2, and
 * zero in proto3. Only a file's descriptor states it, and no SDK sends that, so it is read from
 * features that only one syntax has. A message of plain fields has the same descriptor in both.
 */
enum ProtoSyntax {
  PROTO2,
  PROTO3,
  UNKNOWN;

  /** The syntax that a message's declarations show, or else those of the messages that it nests. */
  static ProtoSyntax of(DescriptorProto message) {
    List<FieldDescriptorProto> fields = message.getFieldList();
    if (message.getExtensionRangeCount() > 0
        || fields.stream()
            .anyMatch(field -> field.getLabel() == Label.LABEL_REQUIRED || field.hasDefaultValue())
        || message.getEnumTypeList().stream()
            .anyMatch(type -> type.getValueCount() > 0 && type.getValue(0).getNumber() != 0)) {
      return PROTO2;
    }
    if (fields.stream().anyMatch(FieldDescriptorProto::getProto3Optional)) {
      return PROTO3;
    }
    List<ProtoSyntax> nested = message.getNestedTypeList().stream().map(ProtoSyntax::of).toList();
    if (nested.contains(PROTO2)) {
      return PROTO2;
    }
    // Wrappers suggest proto3: they exist to let a proto3 field be absent.
    boolean hasWrapper =
        fields.stream().anyMatch(field -> MessageType.wrappedType(field.getTypeName()) != null);
    return hasWrapper || nested.contains(PROTO3) ? PROTO3 : UNKNOWN;
  }

  ProtoSyntax or(ProtoSyntax fallback) {
    return this == UNKNOWN ? fallback : this;
  }

  /** Whether a sender leaves this field out when it is 0, false or empty. */
  boolean omitsZeroOf(FieldDescriptorProto field) {
    if (field.getLabel() != Label.LABEL_OPTIONAL
        || field.getType() == FieldDescriptorProto.Type.TYPE_MESSAGE
        || field.hasOneofIndex()
        || field.getProto3Optional()) {
      return false;
    }
    FieldPresence edition = field.getOptions().getFeatures().getFieldPresence();
    return edition == FieldPresence.FIELD_PRESENCE_UNKNOWN
        ? this == PROTO3
        : edition == FieldPresence.IMPLICIT;
  }
}
