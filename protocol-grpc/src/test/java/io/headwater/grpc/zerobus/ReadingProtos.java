package io.headwater.grpc.zerobus;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;

/** A message with every kind of field, made with protobuf's own classes. */
final class ReadingProtos {
  private static final List<String> SCALARS =
      List.of(
          "int32",
          "uint32",
          "sint32",
          "fixed32",
          "sfixed32",
          "int64",
          "uint64",
          "sint64",
          "fixed64",
          "sfixed64",
          "float",
          "double",
          "bool",
          "string",
          "bytes");
  private static final Descriptors.Descriptor TYPE = build();

  static final DescriptorProto DESCRIPTOR = TYPE.toProto();

  private ReadingProtos() {}

  /** From protobuf's text format. */
  static byte[] of(String text) {
    try {
      DynamicMessage.Builder message = DynamicMessage.newBuilder(TYPE);
      TextFormat.merge(text, message);
      return message.buildPartial().toByteArray();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Descriptors.Descriptor build() {
    String scalars =
        SCALARS.stream()
            .map(
                name ->
                    "field {name: '%1$s' number: %2$d type: TYPE_%1$S}"
                        .formatted(name, SCALARS.indexOf(name) + 1))
            .collect(Collectors.joining(" "));
    String file =
        """
        name: 'reading.proto' package: 'plant.v1'
        message_type {
          name: 'Reading' %s
          field {name: 'part' number: 20 type: TYPE_MESSAGE type_name: 'Part'}
          field {name: 'self' number: 21 type: TYPE_MESSAGE type_name: '.plant.v1.Reading'}
          nested_type {
            name: 'Part'
            field {name: 'id' number: 1 type: TYPE_INT32 label: LABEL_REQUIRED}
            field {name: 'packed' number: 2 type: TYPE_SINT64 label: LABEL_REPEATED options {packed: true}}
            field {name: 'names' number: 3 type: TYPE_STRING label: LABEL_REPEATED}
            field {name: 'map' number: 4 type: TYPE_MESSAGE label: LABEL_REPEATED
                   type_name: '.plant.v1.Reading.Part.MapEntry'}
            nested_type {
              name: 'MapEntry' options {map_entry: true}
              field {name: 'key' number: 1 type: TYPE_INT32}
              field {name: 'value' number: 2 type: TYPE_STRING}
            }
          }
        }
        """
            .formatted(scalars);
    try {
      return Descriptors.FileDescriptor.buildFrom(
              TextFormat.parse(file, FileDescriptorProto.class), new Descriptors.FileDescriptor[0])
          .findMessageTypeByName("Reading");
    } catch (IOException | Descriptors.DescriptorValidationException e) {
      throw new IllegalStateException(e);
    }
  }
}
