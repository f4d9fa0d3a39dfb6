package io.headwater.grpc.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.model.Refusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;

class ReceivedMessageTest {
  @Test
  void noMemberOfAGzipStreamIsLost() throws IOException, Refusal {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    addMember(packed, "one");
    int secondStart = packed.size();
    addMember(packed, "two");
    byte[] bytes = packed.toByteArray();
    assertThat(new ReceivedMessage(bytes, true, 0).unpack(6)).isEqualTo("onetwo".getBytes(UTF_8));
    assertThatThrownBy(() -> new ReceivedMessage(bytes, true, 0).unpack(5))
        .isInstanceOf(Refusal.class);

    bytes[secondStart] = 0;
    assertThatThrownBy(() -> new ReceivedMessage(bytes, true, 0).unpack(6))
        .isInstanceOf(Refusal.class);
  }

  private static void addMember(ByteArrayOutputStream packed, String text) throws IOException {
    try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(UTF_8));
    }
  }
}
