package io.headwater.core.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.model.Origin;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Sender;
import java.time.Duration;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeviceRegistryTest {
  private static final Sender PUMP = new Sender(Protocol.MQTT, "pump");

  private long seconds;
  private final DeviceRegistry devices =
      new DeviceRegistry(
          () -> new Receipt(0, new UUID(0, 0), seconds * 1_000_000, Receipt.ClockState.UNKNOWN));

  @ParameterizedTest
  @CsvSource({"1, 60", "60, 240", "3600, 14400"})
  void aDeviceIsSilentByItsOwnRhythm(int period, int patience) {
    send(30, period);

    seconds += patience;
    assertThat(devices.silences()).isEmpty();
    seconds++;
    assertThat(devices.silences())
        .map(Silence::usualGap)
        .containsExactly(Duration.ofSeconds(period));
    send(1, 0);
    assertThat(devices.silences()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "5000, 0", "10, 1", "5, 600"})
  void aSenderWithNoRhythmIsNeverMissed(int messages, int period) {
    send(messages, period);

    for (int minutes = 0; minutes < 600; minutes++) {
      seconds += 60;
      assertThat(devices.silences()).isEmpty();
    }
  }

  @Test
  void oneOutageTeachesNothingAndTwoNightsDo() {
    send(100, 10);
    send(1, 50_000);
    send(100, 10);
    seconds += 100;
    assertThat(devices.silences()).hasSize(1);

    send(1, 50_000);
    seconds += 60_000;
    assertThat(devices.silences()).isEmpty();

    send(200_000, 10);
    seconds += 100;
    assertThat(devices.silences()).as("the nights are forgotten").hasSize(1);
  }

  @Test
  void aRetiredDeviceStopsBeingAProblem() {
    send(1000, 60);
    seconds += Duration.ofDays(3).toSeconds();
    assertThat(devices.silences()).hasSize(1);

    seconds += 3600;
    assertThat(devices.silences()).isEmpty();
    assertThat(devices.all().get(0).silence().isMissed()).isFalse();
  }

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

  private void send(int messages, int period) {
    for (int i = 0; i < messages; i++) {
      seconds += period;
      Receipt now = new Receipt(0, new UUID(0, 0), seconds * 1_000_000, Receipt.ClockState.UNKNOWN);
      devices.omitted(new Origin(PUMP, ""), now, Omission.FILTERED, 1);
    }
  }
}
