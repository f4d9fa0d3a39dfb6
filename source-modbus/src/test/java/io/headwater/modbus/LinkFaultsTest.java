package io.headwater.modbus;

import static io.headwater.modbus.point.Area.COIL;
import static io.headwater.modbus.point.Area.HOLDING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headwater.core.testing.Await;
import io.headwater.core.testing.SimulatedClock;
import io.headwater.modbus.link.Endpoint;
import io.headwater.modbus.link.Link;
import io.headwater.modbus.link.ReadFailure;
import io.headwater.modbus.link.Unit;
import io.headwater.modbus.point.Span;
import io.headwater.modbus.testing.PymodbusServer.Fault;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A link returns the reply to its own request or fails, whatever else is on the line. */
@Tag("slow")
class LinkFaultsTest {
  private static final Unit PATIENT = new Unit(1, Duration.ofSeconds(20), Duration.ZERO);

  /** For the reads that must time out. */
  private static final Unit HASTY = new Unit(1, Duration.ofMillis(50), Duration.ZERO);

  @RegisterExtension static final Plant PLANT = new Plant();

  private final SimulatedClock clock = new SimulatedClock();
  private Link link;

  @BeforeEach
  void setRegisters() {
    PLANT.server.set(1, HOLDING, 0, 100, 101, 102, 103, 104, 105);
    PLANT.server.set(2, HOLDING, 0, 200, 201, 202, 203, 204, 205);
  }

  @AfterEach
  void close() {
    link.close();
  }

  @ParameterizedTest
  @CsvSource({"TCP, 1", "RTU, 1", "RTU, 2"})
  void aLateReplyNeverAnswersTheNextRequest(Wire wire, int count) throws Exception {
    open(wire);
    PLANT.server.failOnce(1, 0, Fault.LATE);

    assertThatThrownBy(() -> read(HASTY, 0, count)).hasMessage("unit 1 did not answer in 50 ms");
    assertThat(read(PATIENT, 2, count)).isEqualTo(102);
    assertThat(read(PATIENT, 4, count)).isEqualTo(104);
  }

  @ParameterizedTest
  @EnumSource
  void aSlowDevicesLateReplyIsNotTakenForItsPresentValue(Wire wire) throws Exception {
    open(wire);
    PLANT.server.failOnce(1, 0, Fault.LATE);
    assertThatThrownBy(() -> read(HASTY, 0, 1)).isInstanceOf(ReadFailure.class);
    awaitRequest();
    PLANT.server.set(1, HOLDING, 0, 7);

    assertThat(read(PATIENT, 0, 1)).isEqualTo(7);
  }

  @ParameterizedTest
  @EnumSource
  void aLateReplyNeverAnswersAnotherUnit(Wire wire) throws Exception {
    open(wire);
    PLANT.server.failOnce(1, 0, Fault.LATE);

    assertThatThrownBy(() -> read(HASTY, 0, 1)).isInstanceOf(ReadFailure.class);
    assertThat(read(new Unit(2, PATIENT.timeout(), Duration.ZERO), 0, 1)).isEqualTo(200);
  }

  @Test
  void aLateRtuExceptionDoesNotFailTheNextRequest() throws Exception {
    open(Wire.RTU);
    PLANT.server.failOnce(1, 50, Fault.LATE);

    assertThatThrownBy(() -> read(HASTY, 50, 3)).hasMessageContaining("did not answer");
    assertThat(read(PATIENT, 2, 2)).isEqualTo(102);
  }

  @Test
  void afterALostRtuReplyTheProbeIsAReadThatTheUnitHasAnswered() throws Exception {
    open(Wire.RTU);
    read(PATIENT, 2, 2);
    read(PATIENT, 0, 1);
    PLANT.server.failOnce(1, 0, Fault.SILENT);
    assertThatThrownBy(() -> read(HASTY, 0, 1)).isInstanceOf(ReadFailure.class);

    assertThat(read(PATIENT, 0, 1)).isEqualTo(100);
    assertThat(PLANT.reads()).containsExactly("3:2+2", "3:0+1", "3:0+1", "3:2+2", "3:0+1");
  }

  @Test
  void concurrentRtuRequestsEachGetTheirOwnReply() throws Exception {
    open(Wire.RTU);
    List<Callable<Integer>> reads =
        IntStream.range(0, 24)
            .<Callable<Integer>>mapToObj(i -> () -> read(PATIENT, i % 6, 1) - i % 6)
            .toList();
    ExecutorService threads = Executors.newFixedThreadPool(6);
    try {
      for (Future<Integer> read : threads.invokeAll(reads)) {
        assertThat(read.get()).isEqualTo(100);
      }
    } finally {
      threads.shutdown();
    }
  }

  @ParameterizedTest
  @CsvSource({"RTU, CORRUPT", "RTU, TRUNCATED", "RTU, OTHER_UNIT", "TCP, OTHER_UNIT"})
  void aDamagedOrForeignReplyIsNoValueAndTheNextReadWorks(Wire wire, Fault fault) throws Exception {
    open(wire);
    PLANT.server.failOnce(1, 0, fault);

    assertThatThrownBy(() -> read(HASTY, 0, 2)).isInstanceOf(ReadFailure.class);
    assertThat(read(PATIENT, 2, 2)).isEqualTo(102);
  }

  @Test
  void aTcpStreamThatIsOutOfStepIsReplaced() throws Exception {
    open(Wire.TCP);
    PLANT.server.failOnce(1, 0, Fault.TRUNCATED);

    assertThatThrownBy(() -> read(HASTY, 0, 1)).isInstanceOf(ReadFailure.class);
    assertThatThrownBy(() -> read(HASTY, 1, 1)).isInstanceOf(ReadFailure.class);
    assertThat(read(PATIENT, 2, 1)).isEqualTo(102);
  }

  @Test
  void noiseBeforeAnRtuReplyIsSkipped() throws Exception {
    open(Wire.RTU);
    PLANT.server.failOnce(1, 0, Fault.NOISE);

    assertThat(read(PATIENT, 0, 1)).isEqualTo(100);
  }

  @Test
  void anAdaptersEchoIsNotTakenForTheReply() throws Exception {
    open(Wire.RTU);
    // This request is itself a valid reply with three bytes of coils.
    PLANT.server.set(1, COIL, 0x0300, IntStream.range(0, 24).map(bit -> 1).toArray());
    PLANT.server.failOnce(1, 0x0300, Fault.ECHO);

    assertThat(link.read(PATIENT, new Span(COIL, 0x0300, 24))).containsExactly(-1, -1, -1);
  }

  @Test
  void anEchoThatBeginsAsAReplyIsNoValueThoughSuchAReplyIs() throws Exception {
    open(Wire.RTU);
    // This request's checksum ends in zero, so the bytes before that are a reply of 0xB000.
    int address = 0x02B0;
    PLANT.server.set(4, HOLDING, address, 7);
    PLANT.server.failOnce(4, address, Fault.ECHO);
    assertThat(read(new Unit(4, PATIENT.timeout(), Duration.ZERO), address, 1)).isEqualTo(7);

    PLANT.server.set(4, HOLDING, address, 0xB000);
    Unit brisk = new Unit(4, Duration.ofMillis(100), Duration.ZERO);
    Span span = new Span(HOLDING, address, 1);
    byte[] value = await().ignoreExceptions().until(() -> link.read(brisk, span), Objects::nonNull);
    assertThat(value).containsExactly(0xB0, 0);
  }

  @Test
  void aConnectionThatTheDeviceClosedCostsNoRead() throws Exception {
    open(Wire.TCP);
    read(PATIENT, 0, 1);
    PLANT.server.stopTcp();
    PLANT.server.startTcp();

    assertThat(read(PATIENT, 1, 1)).isEqualTo(101);
  }

  @Test
  void aSerialPortHasOneUser() throws Exception {
    open(Wire.RTU);
    read(PATIENT, 0, 1);

    try (Link second = new Link(Endpoint.parse(PLANT.server.rtuUrl()), clock)) {
      assertThatThrownBy(() -> second.read(PATIENT, new Span(HOLDING, 0, 1)))
          .hasMessage("the serial port is in use");
    }
    assertThat(read(PATIENT, 1, 1)).isEqualTo(101);
  }

  @Test
  void aConnectionThatWasIdleForOverAMinuteIsReplacedBeforeUse() throws Exception {
    open(Wire.TCP);
    read(PATIENT, 0, 1);
    int accepted = PLANT.server.connectionsAccepted();
    clock.advance(Duration.ofSeconds(60));
    read(PATIENT, 0, 1);
    assertThat(PLANT.server.connectionsAccepted()).isEqualTo(accepted);

    clock.advance(Duration.ofSeconds(61));
    read(PATIENT, 0, 1);
    assertThat(PLANT.server.connectionsAccepted()).isEqualTo(accepted + 1);
  }

  @Test
  void aSerialPortThatStaysSilentIsClosedToBeOpenedAnew() throws Exception {
    open(Wire.RTU);
    Unit absent = new Unit(9, HASTY.timeout(), Duration.ZERO);
    for (int attempt = 0; attempt < 5; attempt++) {
      assertThatThrownBy(() -> read(absent, 0, 1)).hasMessageContaining("did not answer");
    }

    try (Link second = new Link(Endpoint.parse(PLANT.server.rtuUrl()), clock)) {
      assertThat(second.read(PATIENT, new Span(HOLDING, 0, 1))).containsExactly(0, 100);
    }
    assertThat(read(PATIENT, 1, 1)).isEqualTo(101);
  }

  private void open(Wire wire) {
    link = new Link(Endpoint.parse(wire.url(PLANT.server)), clock);
  }

  private static void awaitRequest() {
    Await.until("a request has come", () -> !PLANT.reads().isEmpty());
  }

  /** The first of the registers. */
  private int read(Unit unit, int address, int count) throws ReadFailure {
    return ByteBuffer.wrap(link.read(unit, new Span(HOLDING, address, count))).getShort();
  }
}
