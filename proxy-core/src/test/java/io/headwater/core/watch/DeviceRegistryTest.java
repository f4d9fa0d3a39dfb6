package io.headwater.core.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Protocol;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Sender;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DeviceRegistryTest {
  private static final Sender PUMP = new Sender(Protocol.MQTT, "pump");

  private long seconds;
  private final DeviceRegistry devices =
      new DeviceRegistry(
          () -> new Receipt(0, new UUID(0, 0), seconds * 1_000_000, Receipt.ClockState.UNKNOWN));

  @Test
  void madeUpNamesAreBoundedAndDoNotPushOutARegular() {
    devices.refused(PUMP, "first");
    seconds = 10;
    devices.refused(PUMP, "second");
    IntStream.range(0, 20_000)
        .forEach(n -> devices.refused(new Sender(Protocol.MQTT, "x" + n), "no"));

    assertThat(devices.all()).hasSize(4097);
    assertThat(devices.all().get(0).refused()).isEqualTo(2);
  }

  @Test
  void repeatedTakeoversAreAClashAndRareOnesAreNot() {
    devices.tookOver(PUMP, "a", "a");
    seconds = 600;
    devices.tookOver(PUMP, "a", "b");
    assertThat(devices.all().get(0).clash()).isNull();
    devices.tookOver(PUMP, "b", "a");
    assertThat(devices.all().get(0).clash().text()).startsWith("b and a keep taking");
  }
}
