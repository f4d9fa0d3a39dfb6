package io.headwater.grpc.zerobus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ProtoToJsonTest {
  private static final Limits LIMITS =
      TestLimits.of(1000, Sizes.MB, 8, Sizes.MB, 1, TestGateway.TIMEOUT);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "int32: -1 uint32: 4294967295 sint32:"
            + " -2147483648|{'int32':-1,'uint32':4294967295,'sint32':-2147483648}",
        "fixed32: 4294967295 sfixed32: -2|{'fixed32':4294967295,'sfixed32':-2}",
        "int64: 9007199254740993 sint64: -3|{'int64':9007199254740993,'sint64':-3}",
        "uint64: 18446744073709551615 sfixed64: -4|{'uint64':18446744073709551615,'sfixed64':-4}",
        "float: 0.1 double: 0.30000000000000004|{'float':0.1,'double':0.30000000000000004}",
        "float: nan double: -inf bool: false|{'float':null,'double':null,'bool':false}",
        "string: 'é😀' bytes: '\\377\\000'|{'string':'é😀','bytes':'/wA='}",
        "self {part {id: 0}}|{'self':{'part':{'id':0,'packed':[],'names':[],'map':{}}}}",
        "part {id: 1 packed: [-1, 2] names: ['a', 'b'] map {key: 5 value: 'x'} map {}}"
            + "|{'part':{'id':1,'packed':[-1,2],'names':['a','b'],'map':{'5':'x','0':''}}}"
      })
  void everyValueKeepsItsDigits(String record, String json) throws Refusal {
    assertThat(toJson(ReadingProtos.of(record))).isEqualTo(json.replace('\'', '"'));
  }

  @Test
  void fieldsMayComeMixedAndRepeated() throws Refusal {
    // part {names: "a" id: 1 packed: -1 names: "b" id: 2}
    assertThat(toJson(HexFormat.of().parseHex("a2010c1a0161080110011a01620802")))
        .isEqualTo("{\"part\":{\"id\":2,\"packed\":[-1],\"names\":[\"a\",\"b\"],\"map\":{}}}");
  }

  static Stream<Arguments> bad() {
    HexFormat hex = HexFormat.of();
    return Stream.of(
        Arguments.of(ReadingProtos.of("part {}"), "required field 'id'"),
        Arguments.of(ReadingProtos.of("self {".repeat(8) + "}".repeat(8)), "nests deeper than 8"),
        Arguments.of(ReadingProtos.of("bytes: '" + "x".repeat(900) + "'"), "over the limit"),
        Arguments.of(hex.parseHex("f00101"), "has no field 30"),
        Arguments.of(hex.parseHex("7201ff"), "not UTF-8"),
        Arguments.of(hex.parseHex("7001"), "wrong type"),
        Arguments.of(hex.parseHex("aa0100aa0100"), "in parts"),
        Arguments.of(hex.parseHex("72ffffffff07"), "cut short"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("bad")
  void aBadRecordIsRefusedWithItsCause(byte[] record, String cause) {
    assertThatThrownBy(() -> toJson(record))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining(cause);
  }

  @Test
  void aDescriptorMustHoldItsTypes() {
    DescriptorProto lacking = ReadingProtos.DESCRIPTOR.toBuilder().clearNestedType().build();
    assertThatThrownBy(
            () -> MessageType.read(new ProtoView(lacking.toByteArray()), () -> ProtoSyntax.PROTO2))
        .hasMessageContaining("the type of 'part'");
  }

  private static String toJson(byte[] record) throws Refusal {
    MessageType type =
        MessageType.read(
            new ProtoView(ReadingProtos.DESCRIPTOR.toByteArray()), () -> ProtoSyntax.PROTO2);
    return new String(new ProtoToJson(type, LIMITS).toJson(new ProtoView(record)), UTF_8);
  }
}
