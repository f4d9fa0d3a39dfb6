package io.headwater.modbus;

import static io.headwater.modbus.point.Area.COIL;
import static io.headwater.modbus.point.Area.DISCRETE;
import static io.headwater.modbus.point.Area.HOLDING;
import static io.headwater.modbus.point.Area.INPUT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.status.ConnectorStatus.State;
import io.headwater.core.status.SourceStatus.PointFailure;
import io.headwater.modbus.point.Span;
import io.headwater.modbus.testing.PymodbusServer.Fault;
import io.headwater.modbus.testing.PymodbusServer.Request;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a poll asks of pymodbus, and the record that it makes of the replies. */
@Tag("slow")
class PollingTest {
  private static final String THREE = "points: {a: {holding: 0}, b: {holding: 1}, c: {holding: 2}}";

  @RegisterExtension static final Plant PLANT = new Plant();

  @ParameterizedTest
  @EnumSource
  void readsAllFourAreasWithTheFourReadingFunctionsAlone(Wire wire) throws Exception {
    PLANT.server.set(7, COIL, 3, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1);
    PLANT.server.set(7, DISCRETE, 3, 0, 1);
    PLANT.server.set(7, INPUT, 3, 30);
    PLANT.server.set(7, HOLDING, 3, 40);
    PolledSource source =
        PLANT.source(
            wire,
            "unit: 7, points: {h: {holding: 3}, i: {input: 3}, d3: {discrete: 3}, d4: {discrete:"
                + " 4}, "
                + points("coil", 3, 13)
                + "}");

    assertThat(source.poll())
        .isEqualTo(
            "'h':40,'i':30,'d3':false,'d4':true,'p3':true,'p4':false,'p5':false,'p6':false,"
                + "'p7':false,'p8':false,'p9':false,'p10':false,'p11':false,'p12':true");
    assertThat(PLANT.reads()).containsExactly("1:3+10", "2:3+2", "4:3+1", "3:3+1");
    assertThat(source.status().state()).isEqualTo(State.CONNECTED);
  }

  @ParameterizedTest
  @EnumSource
  void aFloatWithSwappedWordsIsReadInEachOfFourOrders(Wire wire) throws Exception {
    // 230.51 is 0x4366828F.
    PLANT.server.set(1, HOLDING, 0, 0x4366, 0x828F, 0x828F, 0x4366, 0x6643, 0x8F82, 0x8F82, 0x6643);
    PolledSource source =
        PLANT.source(
            wire,
            """
            points: {a: {holding: 0, type: float32}, b: {holding: 2, type: float32, order: CDAB},
              c: {holding: 4, type: float32, order: BADC}, d: {holding: 6, type: float32, order: DCBA}}
            """);

    assertThat(source.poll()).isEqualTo("'a':230.51,'b':230.51,'c':230.51,'d':230.51");
  }

  @Test
  void theManuals40001IsAddressZeroOnTheWire() throws Exception {
    PLANT.server.set(1, HOLDING, 0, 11);
    PLANT.server.set(1, HOLDING, 40001, 22);
    PLANT.server.set(1, HOLDING, 65535, 33);
    String points = "a: {reference: 40001}, b: {holding: 0x9C41}, c: {reference: 465536}";

    assertThat(PLANT.source(Wire.TCP, "points: {" + points + "}").poll())
        .isEqualTo("'a':11,'b':22,'c':33");
    assertThat(PLANT.reads()).containsExactly("3:0+1", "3:40001+1", "3:65535+1");
    assertThatThrownBy(() -> PLANT.source(Wire.TCP, "points: {a: {holding: 40001}}"))
        .hasMessageContaining("write `reference: 40001` for address 0");
  }

  @Test
  void address65546IsRefusedAndNeverReadsAddress10() {
    PLANT.server.set(1, HOLDING, 10, 5);

    assertThatThrownBy(() -> PLANT.source(Wire.TCP, "points: {a: {holding: 65546}}").poll())
        .hasMessageContaining("write an address from 0 to 65535");
    assertThatThrownBy(() -> new Span(HOLDING, 65546, 1)).hasMessageContaining("65535");
    assertThat(PLANT.reads()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void readsAreMergedButNeverSpanAHole(Wire wire) throws Exception {
    PLANT.server.set(1, HOLDING, 0, 1, 0, 2);
    PLANT.server.set(1, HOLDING, 4, 5);
    PolledSource source =
        PLANT.source(
            wire,
            """
            points: {d: {holding: 4}, a: {holding: 0}, b: {holding: 1, type: uint32},
              c: {holding: 2, bit: 1}}
            """);

    assertThat(source.poll()).isEqualTo("'d':5,'a':1,'b':2,'c':true");
    assertThat(PLANT.reads()).containsExactly("3:0+3", "3:4+1");
  }

  @ParameterizedTest
  @EnumSource
  void readsStayWithinTheProtocolsLimitsAndSplitNoValue(Wire wire) throws Exception {
    PLANT.server.set(1, HOLDING, 0, IntStream.range(0, 126).toArray());
    PLANT.server.set(1, INPUT, 0, IntStream.range(0, 126).toArray());
    PLANT.server.set(1, COIL, 0, IntStream.range(0, 2001).map(at -> at / 1999).toArray());
    String points =
        points("holding", 0, 124).replace("p", "h")
            + ", wide: {holding: 124, type: uint32}, "
            + points("input", 0, 126).replaceAll("\\bp", "i")
            + ", "
            + points("coil", 0, 2001);

    assertThat(PLANT.source(wire, "points: {" + points + "}").poll())
        .contains("'h123':123,'wide':" + (124 * 65536 + 125), "'i124':124,'i125':125")
        .endsWith("'p1998':false,'p1999':true,'p2000':true");
    assertThat(PLANT.reads())
        .containsExactly("1:0+2000", "1:2000+1", "4:0+125", "4:125+1", "3:0+124", "3:124+2");
  }

  @ParameterizedTest
  @EnumSource
  void anIllegalRegisterSplitsTheReadIsNamedAndIsTriedAgain(Wire wire) throws Exception {
    PLANT.server.set(1, HOLDING, 0, 10, 11, 12, 13, 14);
    PLANT.server.unset(1, HOLDING, 3);
    PolledSource source =
        PLANT.source(wire, "every: 500ms, points: {" + points("holding", 0, 5) + "}");

    assertThat(source.poll()).isEqualTo("'p0':10,'p1':11,'p2':12,'p3':null,'p4':14");
    assertThat(source.status().state()).isEqualTo(State.DEGRADED);
    PLANT.reads();
    assertThat(source.poll()).isEqualTo("'p0':10,'p1':11,'p2':12,'p3':null,'p4':14");
    assertThat(PLANT.reads()).containsExactly("3:0+3", "3:4+1");
    assertThat(source.status().failures())
        .containsExactly(new PointFailure("p3", "holding 3: exception 2 (illegal data address)"));

    PLANT.server.set(1, HOLDING, 3, 13);
    assertThat(source.poll()).isEqualTo("'p0':10,'p1':11,'p2':12,'p3':13,'p4':14");
    assertThat(source.status().state()).isEqualTo(State.CONNECTED);
    PLANT.reads();
    source.poll();
    assertThat(PLANT.reads()).containsExactly("3:0+5");
  }

  @Test
  void rtuExceptionsKeepTheirCodes() throws Exception {
    PLANT.server.set(1, HOLDING, 1, 1, 2);
    PLANT.server.refuse(1, 1, 3);
    PolledSource source = PLANT.source(Wire.RTU, THREE);

    assertThat(source.poll()).isEqualTo("'a':null,'b':null,'c':2");
    assertThat(source.status().failures())
        .extracting(PointFailure::error)
        .containsExactly(
            "holding 0: exception 2 (illegal data address)",
            "holding 1: exception 3 (illegal data value)");
  }

  @Test
  void aPollInWhichEveryPointFailsMakesNoRecordAndIsCounted() throws Exception {
    PLANT.server.set(1, INPUT, 0, 1);
    PolledSource source = PLANT.source(Wire.TCP, THREE);

    assertThat(source.poll()).isNull();
    assertThat(source.status().gaps()).isOne();
    assertThat(source.status().failingPoints()).isEqualTo(3);
  }

  @Test
  void aBusyUnitIsAskedAgainWithNoSplit() throws Exception {
    PLANT.server.set(1, HOLDING, 0, 1, 2, 3);
    PLANT.server.refuse(1, 0, 6);
    PolledSource source = PLANT.source(Wire.TCP, THREE);

    assertThat(source.poll()).isNull();
    PLANT.server.heal();
    assertThat(source.poll()).isEqualTo("'a':1,'b':2,'c':3");
    assertThat(PLANT.reads()).containsExactly("3:0+3", "3:0+3");
  }

  @ParameterizedTest
  @EnumSource
  void bitsStringsAndScaledValuesAreDecoded(Wire wire) throws Exception {
    PLANT.server.set(1, HOLDING, 0, 364, 0x8005, 0x5075, 0x6D70, 0x2037, 0x2000, 0x7FC0, 0);
    PolledSource source =
        PLANT.source(
            wire,
            """
            points: {level: {holding: 0, type: int16, scale: 0.1}, on: {holding: 1, bit: 0},
              off: {holding: 1, bit: 1}, top: {holding: 1, bit: 15},
              name: {holding: 2, type: string, registers: 4}, lacking: {holding: 6, type: float32}}
            """);

    assertThat(source.poll())
        .isEqualTo("'level':36.4,'on':true,'off':false,'top':true,'name':'Pump 7','lacking':null");
    assertThat(source.status().failures())
        .containsExactly(new PointFailure("lacking", "holding 6-7: the value is NaN"));
  }

  @ParameterizedTest
  @EnumSource
  void aShortOrOversizedReplyIsNeverAValue(Wire wire) throws Exception {
    PLANT.server.set(1, HOLDING, 0, 1, 2, 3);
    PLANT.server.set(1, HOLDING, 10, 4, 5, 6, 7);
    PLANT.server.set(1, HOLDING, 20, 8, 9, 10, 11, 12, 13, 14, 15);
    PLANT.server.failAlways(1, 10, Fault.SHORT);
    PLANT.server.failAlways(1, 20, Fault.LONG);
    PolledSource source =
        PLANT.source(
            wire,
            """
            points: {a: {holding: 0}, short: {holding: 10, type: uint64},
              long: {holding: 20, type: string, registers: 8}}
            """);

    assertThat(source.poll()).isEqualTo("'a':1,'short':null,'long':null");
    assertThat(source.status().failures())
        .extracting(PointFailure::error)
        .allMatch(error -> error.endsWith("does not have the size that was asked for"));
  }

  @ParameterizedTest
  @EnumSource
  void aSlowDeviceGetsItsPauseBetweenRequests(Wire wire) throws Exception {
    PLANT.server.set(1, HOLDING, 0, 1, 2, 3);

    assertThat(PLANT.source(wire, "pause: 40ms, max_registers: 1, " + THREE).poll())
        .isEqualTo("'a':1,'b':2,'c':3");
    List<Request> requests = PLANT.server.takeRequests();
    assertThat(requests).hasSize(3);
    assertThat(requests.get(1).nanos() - requests.get(0).nanos()).isGreaterThan(40_000_000);
    assertThat(requests.get(2).nanos() - requests.get(1).nanos()).isGreaterThan(40_000_000);
  }

  /** Points named p0, p1 and so on, by their addresses. */
  private static String points(String area, int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(at -> "p" + at + ": {" + area + ": " + at + "}")
        .collect(Collectors.joining(", "));
  }
}
