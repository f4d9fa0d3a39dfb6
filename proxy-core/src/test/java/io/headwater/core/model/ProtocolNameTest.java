package io.headwater.core.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ProtocolNameTest {
  @Test
  void theStoredNamesGiveTheBuiltInValues() {
    assertThat(Stream.of("MQTT", "HTTP", "KAFKA", "GRPC").map(Protocol::named))
        .zipSatisfy(Protocol.BUILT_IN, (read, builtIn) -> assertThat(read).isSameAs(builtIn));
  }

  @Test
  void anotherNameGivesAPlainValueFromABoundedCache() {
    Protocol declared = new Protocol("MODBUS", true, true);
    Protocol read = Protocol.named("MODBUS");

    assertThat(read).isEqualTo(declared).hasSameHashCodeAs(declared).isNotEqualTo(Protocol.HTTP);
    assertThat(read.keepsUndecodable() || read.keepsUnrouted()).isFalse();

    for (int n = 0; n < 100; n++) {
      assertThat(Protocol.named("P" + n).label()).isEqualTo("p" + n);
    }
    assertThat(Protocol.named("P99")).isNotSameAs(Protocol.named("P99"));
    assertThat(Protocol.named("MODBUS")).isSameAs(read);
    assertThat(Protocol.named("MQTT")).isSameAs(Protocol.MQTT);
  }
}
