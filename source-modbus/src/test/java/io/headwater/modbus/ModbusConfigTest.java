package io.headwater.modbus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.config.ConfigException;
import io.headwater.modbus.link.Unit;
import io.headwater.modbus.point.Decoding.NoValueException;
import io.headwater.modbus.point.Point;
import java.time.Duration;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the keys of a source and of its points mean, down to the value that bytes become. */
class ModbusConfigTest {
  private static final String POINT = "points: {a: {coil: 0}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          type: uint16                               | FFFE             | 65534
          type: int16                                | FFFE             | -2
          type: int16, order: BADC                   | FEFF             | -2
          type: uint32                               | FFFFFFFE         | 4294967294
          type: int32, order: CDAB                   | 00008000         | -2147483648
          type: uint64                               | FFFFFFFFFFFFFFFF | 18446744073709551615
          type: int64                                | 8000000000000001 | -9223372036854775807
          type: int64                                | 0102030405060708 | 72623859790382856
          type: int64, order: CDAB                   | 0708050603040102 | 72623859790382856
          type: int64, order: badc                   | 0201040306050807 | 72623859790382856
          type: int64, order: DCBA                   | 0807060504030201 | 72623859790382856
          type: float32                              | 3DCCCCCD         | 0.1
          type: float32                              | 4CEB79A3         | 1.2345679E8
          type: float32, scale: 3                    | 3DCCCCCD         | 0.3
          type: float64                              | 3FB999999999999A | 0.1
          type: float64                              | 44C52D02C7E14AF6 | 2.0E23
          type: float64, order: CDAB, offset: 0.2    | 999A999999993FB9 | 0.3
          type: float64, offset: 1                   | 7E37E43C8800759C | 1.000000000000000000000000000000000E+300
          type: int16, scale: 0.1                    | 016C             | 36.4
          type: int16, scale: 0.1                    | 0168             | 36.0
          type: int16, scale: 0.1, offset: -273.15   | 0B74             | 20.05
          type: uint16, scale: 1e3                   | 0002             | 2000
          type: uint64, scale: .001                  | FFFFFFFFFFFFFFFF | 18446744073709551.615
          type: bool                                 | 0100             | true
          type: bool, bit: 0                         | 0100             | false
          type: uint32, bit: 31, order: CDAB         | 00008000         | true
          bits: 8-15                                 | FE01             | 254
          bits: 7-4, scale: 0.5                      | FF3F             | 1.5
          type: int16, bits: 8-15                    | FE01             | -2
          type: string, registers: 3                 | 414220004343     | '"AB"'
          type: string, registers: 2, order: BADC    | 42412243         | '"ABC\\""'
          type: string, registers: 1                 | C2B0             | '"°"'
          type: string, registers: 1, charset: latin1 | B043            | '"°C"'
          """)
  void decodes(String keys, String hex, String json) throws Exception {
    Point point = point("holding: 0, " + keys);

    assertThat(point.span().bytes()).isEqualTo(hex.length() / 2);
    assertThat(point.decode(HexFormat.of().parseHex(hex))).hasToString(json);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          type: float32, scale: 2    | 7FC00000         | the value is NaN
          type: float64              | FFF0000000000000 | the value is -Infinity
          type: string, registers: 1 | B043             | the text is not UTF-8
          """)
  void findsNoValue(String keys, String hex, String why) {
    assertThatThrownBy(() -> point("holding: 0, " + keys).decode(HexFormat.of().parseHex(hex)))
        .isInstanceOf(NoValueException.class)
        .hasMessage(why);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          reference: 00001                | coil 0
          reference: 10010                | discrete 9
          reference: 39999                | input 9998
          reference: 400001, type: uint32 | holding 0-1
          holding: 0x9c41                 | holding 40001
          holding: 30775                  | holding 30775
          input: 65535                    | input 65535
          """)
  void readsAnAddress(String keys, String span) throws Exception {
    assertThat(point(keys).span()).hasToString(span);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          holding: 40108                    | `reference: 40108` for address 107, or, if the device wants 40108 on the wire, 0x9CAC
          holding: 40000                    | `holding: 0` for the first
          input: 30001                      | `reference: 30001` for address 0
          discrete: 10001                   | `reference: 10001` for address 0
          holding: 400001                   | or `reference: 400001`
          coil: 00001                       | with a leading zero
          holding: -1                       | write an address from 0 to 65535
          holding: 65535, type: float32     | it would end past address 65535
          reference: 40000                  | 40001 for the first holding register
          reference: 465537                 | six digits go up to 465536
          reference: 20001                  | 40001 for the first holding register
          reference: 4001                   | 40001 for the first holding register
          type: int16                       | needs one of holding, input, coil, discrete, reference
          holding: 0, input: 0              | needs one of holding, input, coil, discrete, reference
          holding: 0, type: float           | write one of bool, int16, uint16
          holding: 0, order: big            | write one of ABCD, CDAB, BADC, DCBA
          holding: 0, bit: 16               | from 0 to 15
          holding: 0, bits: 8-16            | bits 0 to 15
          holding: 0, bit: 1, scale: 2      | scale does not apply
          holding: 0, type: float32, bit: 1 | bit does not apply to a float
          holding: 0, registers: 2          | registers does not apply to an integer
          holding: 0, type: string          | needs the key registers
          holding: 0, type: string, registers: 2, order: CDAB   | ABCD, or BADC
          holding: 0, type: string, registers: 2, charset: utf-16 | extends ASCII
          holding: 0, scale: 0              | a scale of 0
          holding: 0, scale: 0,1            | unknown key
          holding: 0, scale: 1/10           | write a decimal number
          holding: 0, offset: 1e999999      | write a decimal number
          coil: 0, type: int16              | write one of bool
          coil: 0, scale: 2                 | scale does not apply to a coil
          """)
  void refusesAPoint(String keys, String message) {
    assertThatThrownBy(() -> point(keys))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          TCP://PLC.local                 | tcp://plc.local:502
          tcp://[fd00::5]:1502/           | tcp://[fd00::5]:1502
          rtu:///dev/ttyUSB0              | rtu:///dev/ttyUSB0?baud=9600
          rtu:///dev/serial/by-path/pci-0:1.0?stop_bits=2&parity=Even&baud=19200&rs485=true | rtu:///dev/serial/by-path/pci-0:1.0?baud=19200&parity=even&stop_bits=2&rs485=true
          """)
  void readsAUrl(String url, String peer) throws Exception {
    assertThat(Sources.one(url, POINT).peer()).isEqualTo(peer);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          10.0.0.5:502                   | unit: 1 | write tcp://HOST:502 or rtu:///dev/ttyUSB0
          rtu://dev/ttyUSB0              | unit: 1 | write tcp://HOST:502 or rtu:///dev/ttyUSB0
          tcp://plc:70000                | unit: 1 | a port is at most 65535
          rtu:///dev/ttyS0?baudrate=9600 | unit: 1 | each of baud, parity, stop_bits, rs485
          rtu:///dev/ttyS0?parity=E      | unit: 1 | for parity, write one of none, even, odd
          rtu:///dev/ttyS0               | unit: 0 | from 1 to 255
          tcp://plc                      | unit: 256 | from 0 to 255
          tcp://plc                      | every: 1 | write a duration with its unit
          """)
  void refusesASource(String url, String keys, String message) {
    assertThatThrownBy(() -> Sources.one(url, keys + ", " + POINT)).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          points: {}                                                 | give 1 to 5000 points
          points: {Time: {coil: 0}}                                  | rename this point
          points: {a: {coil: 0}, A: {coil: 1}}                       | only in letter case
          max_registers: 1, points: {a: {holding: 0, type: float32}} | more than max_registers
          """)
  void refusesPoints(String keys, String message) {
    assertThatThrownBy(() -> Sources.one("tcp://plc", keys)).hasMessageContaining(message);
  }

  @Test
  void hasDefaultsAndEqualsTheSameSourceReadAgain() throws Exception {
    String keys = "literal_addresses: true, points: {a: {holding: 40001, scale: 0.1}}";
    ModbusConfig source = Sources.one("tcp://plc", keys);

    assertThat(source.polling().unit())
        .isEqualTo(new Unit(1, Duration.ofSeconds(1), Duration.ZERO));
    assertThat(source.polling().every()).hasSeconds(1);
    assertThat(source.polling().points().get(0).span()).hasToString("holding 40001");
    assertThat(source).isEqualTo(Sources.one("tcp://plc", keys));
  }

  @Test
  void refusesTwoSetsOfSettingsForOnePortAtTheSecondsLine() {
    String yaml =
        """
        sources:
          a: {type: modbus, url: "rtu:///dev/ttyS0", points: {a: {coil: 0}}}
          b: {type: modbus, url: "rtu:///dev/ttyS0?baud=9600", points: {a: {coil: 0}}}
          c: {type: modbus, url: "rtu:///dev/ttyS0?baud=19200", points: {a: {coil: 0}}}
        """;

    assertThatThrownBy(() -> Sources.read(yaml))
        .hasMessageContainingAll(":4:", "the source a has rtu:///dev/ttyS0?baud=9600");
  }

  private static Point point(String keys) throws ConfigException {
    return Sources.one("tcp://plc", "points: {a: {" + keys + "}}").polling().points().get(0);
  }
}
