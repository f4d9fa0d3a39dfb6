package io.headwater.core.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PulledValuesTest {
  private static final String SECRET = "s3cr3t";
  private static final String LOCAL =
      """
      vars:
        site: north
        assets: assets.csv
        port: rtu:///dev/ttyUSB0
        plc: opc.tcp://10.0.0.6:4840
        plc_password: ${PW}
        pw: ${PLC_PASSWORD}
        login: user:${pw}
        plc_password_file: plc.txt
      things: {local: {url: tcp://here}}
      """;

  @TempDir Path directory;

  private ConfigFile local;
  private Section root;

  @BeforeEach
  void readLocal() throws IOException, ConfigException {
    Files.writeString(directory.resolve("plc.txt"), SECRET + "\n");
    Map<String, String> environment = Map.of("HOME", SECRET, "PW", SECRET, "PLC_PASSWORD", SECRET);
    local = new ConfigFile(Files.writeString(directory.resolve("main.yaml"), LOCAL), environment);
    root = local.root();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text: 'at ${site}'                                   | at north
          text: '${HOME:-none}'                                | none
          text: '${port}'                                      | rtu:///dev/ttyUSB0
          text: 'tcp://${site}:502'                            | tcp://north:502
          file: '${assets}'                                    | DIRECTORY/assets.csv
          url: 'tcp://any', password: written                  | written
          url: '${plc}', password: '${plc_password}'           | s3cr3t
          url: '${plc}', password: '${pw}'                     | s3cr3t
          url: '${plc}', password_file: '${plc_password_file}' | s3cr3t
          url: '${plc}', tls: {key: '${plc_password_file}'}    | DIRECTORY/plc.txt
          """)
  void itReadsVarsAndAWholeVarMayNameAFileAPortOrASecret(String keys, String value)
      throws ConfigException {
    assertThat(read(keys)).isEqualTo(value.replace("DIRECTORY", directory.toString()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          text: '${HOME}'                                           | reads no environment variable
          list: [a, '${HOME}']                                      | reads no environment variable
          file: assets.csv                                          | names a file
          file: !literal assets.csv                                 | names a file
          file: !literal '${assets}'                                | names a file
          file: '${assets}/../plc.txt'                              | names a file
          file: '${site}${assets}'                                  | names a file
          file: '${none:-plc.txt}'                                  | names a file
          file: '${assets:-plc.txt}'                                | names a file
          text: 'rtu:///dev/ttyS0'                                  | names a serial port
          text: ' RTU://COM3'                                       | names a serial port
          text: !literal 'rtu:///dev/ttyS0'                         | names a serial port
          text: '${port}/../ttyS0'                                  | names a serial port
          text: '${none:-rt}u:///dev/ttyS0'                         | names a serial port
          list: ['serial:///dev/ttyS0']                             | names a serial port
          text: '${plc_password}'                                   | holds a secret
          text: 'tcp://${pw}.example.com'                           | holds a secret
          text: '${login}'                                          | holds a secret
          file: '${plc_password_file}'                              | holds a secret
          url: 'tcp://any', password: '${plc_password}'             | may not choose where it goes
          url: '${plc}.example.com', password: '${plc_password}'    | may not choose where it goes
          url: '${none:-tcp://any}', password: '${plc_password}'    | may not choose where it goes
          url: 'tcp://any', password_file: '${plc_password_file}'   | may not choose where it goes
          url: 'tcp://any', tls: {key: '${plc_password_file}'}      | may not choose where it goes
          password: '${plc_password}'                               | may not choose where it goes
          url: '${plc}', password: '${PW}'                          | must be one var
          url: '${plc}', password: '${site}'                        | must be one var
          url: '${plc}', password_file: plc.txt                     | must be one var
          url: '${plc}', password_file: '${assets}'                 | must be one var
          url: '${plc}', password_file: '${plc_password}'           | names no file here
          """)
  void itReachesNothingElseOfTheMachine(String keys, String error) {
    assertThatThrownBy(() -> read(keys))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("fleet.yaml:2: ")
        .hasMessageContaining(error)
        .hasMessageNotContaining(SECRET);
  }

  @Test
  void aLocalEntryWinsAndKeepsItsRights() throws ConfigException {
    Section things = joined("things: {local: {url: '${HOME}'}, more: {}}").section("things");

    assertThat(things.keys()).containsExactly("local", "more");
    assertThat(things.section("local").require("url", Function.identity())).isEqualTo("tcp://here");
    assertThat(things.section("local").findPath("url")).isNotNull();
  }

  @Test
  void aliasesCountAsAllThatTheyStandFor() throws ConfigException {
    StringBuilder doubling = new StringBuilder("a0: &a0 [x, x]\n");
    for (int i = 1; i < 24; i++) {
      doubling.append("a%d: &a%<d [*a%d, *a%<d]\n".formatted(i, i - 1));
    }
    String text = "a: &a " + "x".repeat(4000) + "\nb: [" + "*a, ".repeat(2000) + "]";

    assertThatThrownBy(() -> joined(doubling.toString())).hasMessageContaining("100,000 keys");
    assertThatThrownBy(() -> joined(text)).hasMessageContaining("4MB of text");
    assertThatThrownBy(() -> joined("a: &a [*a]")).hasMessageContaining("no finished value");
    assertThat(joined("a: &a [x, y]\nb: *a").values("b", Function.identity())).hasSize(2);
  }

  @Test
  void itsDepthItsValuesAndTheirLengthAreBounded() {
    assertThatThrownBy(() -> joined("a: " + "[".repeat(50_000))).hasMessageContaining("deeper");
    assertThatThrownBy(() -> joined("a: [" + "x,".repeat(100_000) + "]"))
        .hasMessageContaining("100,000 keys");
    assertThatThrownBy(() -> joined("a: " + "x".repeat(5000))).hasMessageContaining("4,096");
    assertThatThrownBy(() -> joined("# routes:\n")).hasMessageContaining("has no settings");
  }

  /** Reads the keys of a pulled entry as an adapter would. */
  private String read(String keys) throws ConfigException {
    Section thing = joined("things:\n  new: {" + keys + "}").section("things").section("new");
    if (thing.has("text")) {
      return thing.require("text", Function.identity());
    }
    if (thing.has("list")) {
      return thing.values("list", Function.identity()).toString();
    }
    if (thing.has("file")) {
      return String.valueOf(thing.findPath("file"));
    }
    return thing.has("tls")
        ? thing.section("tls").secretPath("key").toString()
        : thing.secret("password");
  }

  private Section joined(String pulled) throws ConfigException {
    return root.withPulled(local.parsePulled("fleet.yaml", pulled.getBytes(UTF_8)));
  }
}
