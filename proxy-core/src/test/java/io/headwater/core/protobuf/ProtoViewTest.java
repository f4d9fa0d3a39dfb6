package io.headwater.core.protobuf;

import static com.google.protobuf.WireFormat.WIRETYPE_FIXED32;
import static com.google.protobuf.WireFormat.WIRETYPE_FIXED64;
import static com.google.protobuf.WireFormat.WIRETYPE_VARINT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.google.protobuf.UnknownFieldSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProtoViewTest {
  @Test
  void readsWhatProtobufJavaReadsOfOurWriting() throws IOException {
    ProtoWriter out = new ProtoWriter().varint(1, -1).text(1000, "é");
    out.number(2, WIRETYPE_FIXED32, -2).number(3, WIRETYPE_FIXED64, -3);
    int start = out.beginMessage(4);
    out.text(1, "x".repeat(300));
    out.endMessage(start);

    ProtoView read = new ProtoView(UnknownFieldSet.parseFrom(out.toByteArray()).toByteArray());

    assertThat(read.varint(1)).isEqualTo(-1);
    assertThat(read.fixed32(2)).isEqualTo(-2);
    assertThat(read.fixed64(3)).isEqualTo(-3);
    assertThat(read.value(4).value(1).text()).hasSize(300);
    assertThat(read.value(1000).text()).isEqualTo("é");
    assertThat(read.has(5) || read.has(1001)).isFalse();
  }

  @Test
  void theLastValueWinsAndAMessagesPartsAreMerged() throws IOException {
    ProtoView read =
        new ProtoWriter()
            .message(1, new ProtoWriter().varint(1, 1).varint(2, 2))
            .message(1, new ProtoWriter().varint(1, 3))
            .view();

    assertThat(read.value(1).has(2)).isFalse();
    assertThat(read.message(1).varint(1)).isEqualTo(3);
    assertThat(read.message(1).varint(2)).isEqualTo(2);
  }

  @Test
  void repeatedNumbersMayBePackedOrNot() throws IOException {
    List<Long> numbers = new ArrayList<>();
    hex("08010a0202030804").lenient().forEachNumber(1, WIRETYPE_VARINT, numbers::add);
    assertThat(numbers).containsExactly(1L, 2L, 3L, 4L);
  }

  @Test
  void aLenientViewSkipsAGroupInAnExtension() throws IOException {
    assertThat(hex("0807" + "a301" + "0809" + "a401").lenient().varint(1)).isEqualTo(7);
  }

  @Test
  void aLenientViewGoesByTheWireTypeOfAFieldsLastValue() throws IOException {
    ProtoView nested = hex("0a04" + "0a00" + "0807").lenient().value(1);
    assertThat(nested.varint(1)).isEqualTo(7);
    assertThatExceptionOfType(ProtoView.Malformed.class).isThrownBy(() -> nested.value(1));
  }

  @ParameterizedTest
  @CsvSource({
    "0a00, field 1 has the wrong wire type, the protobuf field 1 has the wrong type",
    "0a000807, field 1 has the wrong wire type, wrong type",
    "a301a401, field 20 has an unknown wire type, not protobuf",
    "7b7c, field 15 has an unknown wire type, not protobuf",
    "08011205, ended unexpectedly, cut short",
    "12ffffffff0f, negative size, cut short"
  })
  void badBytesAreMalformed(String bytes, String detail, String reason) {
    assertThatExceptionOfType(ProtoView.Malformed.class)
        .isThrownBy(() -> hex(bytes).varint(1))
        .withMessageContaining(detail)
        .satisfies(e -> assertThat(e.refusal().reason()).contains(reason));
  }

  private static ProtoView hex(String bytes) {
    return new ProtoView(HexFormat.of().parseHex(bytes));
  }
}
