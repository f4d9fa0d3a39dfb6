package io.headwater.grpc.zerobus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.TextFormat;
import com.google.protobuf.WrappersProto;
import io.headwater.core.limits.Limits;
import io.headwater.core.protobuf.ProtoView;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What a field that is not on the wire becomes. Protobuf's own classes write the records. */
class PresenceTest {
  private static final String PROTO2 = "syntax: 'proto2'";
  private static final String PROTO3 = "syntax: 'proto3'";
  private static final String N = "field {name: 'n' number: 1 type: TYPE_INT32} ";
  private static final String OPTIONAL =
      "field {name: 'o' number: 20 type: TYPE_INT32 oneof_index: 0 proto3_optional: true}"
          + " oneof_decl {name: '_o'} ";
  private static final String PART =
      "field {name: 'p' number: 21 type: TYPE_MESSAGE type_name: 'P'} nested_type {name: 'P' %s} ";
  private static final String WRAPPED =
      "field {name: 'w' number: 2 type: TYPE_MESSAGE type_name: '.google.protobuf.DoubleValue'} ";

  static Stream<Arguments> cases() {
    String kinds =
        """
        field {name: 'd' number: 2 type: TYPE_DOUBLE} field {name: 'b' number: 3 type: TYPE_BOOL}
        field {name: 's' number: 4 type: TYPE_STRING} field {name: 'y' number: 5 type: TYPE_BYTES}
        field {name: 'e' number: 6 type: TYPE_ENUM type_name: 'E'}
        enum_type {name: 'E' value {name: 'OFF' number: 0}}
        """;
    String map =
        """
        field {name: 'm' number: 2 type: TYPE_MESSAGE type_name: 'MEntry' label: LABEL_REPEATED}
        nested_type {name: 'MEntry' options {map_entry: true}
          field {name: 'key' number: 1 type: TYPE_STRING}
          field {name: 'value' number: 2 type: TYPE_MESSAGE type_name: 'P'}}
        """;
    String oneof =
        "field {name: 'c' number: 2 type: TYPE_INT32 oneof_index: 0} oneof_decl {name: 'k'}";
    String required = "field {name: 'r' number: 2 type: TYPE_INT32 label: LABEL_REQUIRED}";
    return Stream.of(
        Arguments.of(
            PROTO3,
            N + kinds + OPTIONAL,
            ProtoSyntax.PROTO2,
            "n: 0 d: 0 b: false s: '' y: '' e: OFF",
            "{'n':0,'d':0.0,'b':false,'s':'','y':'','e':0}"),
        Arguments.of(PROTO3, N + OPTIONAL, ProtoSyntax.PROTO2, "o: 0", "{'n':0,'o':0}"),
        Arguments.of(
            PROTO3, OPTIONAL + PART.formatted(N), ProtoSyntax.PROTO2, "p {n: 0}", "{'p':{'n':0}}"),
        Arguments.of(PROTO3, N + PART.formatted(OPTIONAL), ProtoSyntax.PROTO2, "", "{'n':0}"),
        Arguments.of(
            PROTO3,
            map + PART.formatted(N),
            ProtoSyntax.PROTO3,
            "m {key: ''}",
            "{'m':{'':{'n':0}}}"),
        Arguments.of(PROTO3, N + oneof, ProtoSyntax.PROTO3, "", "{'n':0}"),
        Arguments.of(PROTO3, N + WRAPPED, ProtoSyntax.PROTO2, "", "{'n':0}"),
        Arguments.of(PROTO3, WRAPPED, ProtoSyntax.PROTO2, "w {value: 0}", "{'w':0.0}"),
        Arguments.of(PROTO3, WRAPPED, ProtoSyntax.PROTO2, "w {value: 2.5}", "{'w':2.5}"),
        Arguments.of(PROTO2, N, ProtoSyntax.PROTO2, "", "{}"),
        Arguments.of(PROTO2, N + required, ProtoSyntax.PROTO3, "r: 0", "{'r':0}"),
        Arguments.of(PROTO2, N + PART.formatted(required), ProtoSyntax.PROTO3, "", "{}"),
        Arguments.of(PROTO2, N.replace("}", " default_value: '5'}"), ProtoSyntax.PROTO3, "", "{}"),
        Arguments.of(
            PROTO2,
            N + "enum_type {name: 'E' value {name: 'ON' number: 1}}",
            ProtoSyntax.PROTO3,
            "",
            "{}"),
        Arguments.of(
            "syntax: 'editions' edition: EDITION_2023",
            N
                + "field {name: 'i' number: 2 type: TYPE_BOOL options {features {field_presence:"
                + " IMPLICIT}}}",
            ProtoSyntax.PROTO2,
            "i: false",
            "{'i':false}"),
        Arguments.of(
            PROTO3,
            "field {name: 'a' number: 1 type: TYPE_FLOAT label: LABEL_REPEATED}",
            ProtoSyntax.PROTO2,
            "a: [0, nan, -inf]",
            "{'a':[0.0,'NaN','-Infinity']}"));
  }

  @ParameterizedTest(name = "{0}: {3} gives {4}")
  @MethodSource("cases")
  void aZeroIsAValueAndAnAbsenceIsNone(
      String syntax, String fields, ProtoSyntax assumed, String record, String expected)
      throws Exception {
    String file =
        "name: 'r.proto' %s dependency: 'google/protobuf/wrappers.proto' message_type {name: 'R' %s}"
            .formatted(syntax, fields);
    Descriptor type =
        FileDescriptor.buildFrom(
                TextFormat.parse(file, FileDescriptorProto.class),
                new FileDescriptor[] {WrappersProto.getDescriptor()})
            .findMessageTypeByName("R");
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    TextFormat.merge(record, message);

    byte[] json =
        new ProtoToJson(
                MessageType.read(new ProtoView(type.toProto().toByteArray()), () -> assumed),
                Limits.DEFAULTS)
            .toJson(new ProtoView(message.build().toByteArray()));

    ObjectMapper mapper = new ObjectMapper();
    assertThat(mapper.readTree(new String(json, UTF_8)))
        .isEqualTo(mapper.readTree(expected.replace('\'', '"')));
  }
}
