package io.headwater.app.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.config.ConfigException;
import io.headwater.core.route.FilterValue;
import io.headwater.core.route.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ForeignSyntaxTest {
  private static final String LOCAL = "destinations: {main: {type: local}}\n";
  private static final String ROUTE = "routes:\n  - match: in/{site}\n    table: a.b.c\n    ";

  @TempDir Path directory;

  @Test
  void aFilterValueThatLooksLikeSyntaxIsRefusedUnlessItIsLiteral() throws Exception {
    for (String value :
        List.of(
            ">500",
            ">= 5",
            "<3",
            "!=0",
            "!off",
            "== 1",
            "≥5",
            "~err",
            "x > 5",
            "not ok",
            "gt 5",
            "above 5",
            "in (1)",
            "1..5",
            "1-5",
            "100-500",
            "1 to 5",
            "500+",
            "a|b",
            "a or b",
            "a,b",
            "a; b",
            "1 2 3",
            "[a]",
            "Ch1.*",
            "Ch?",
            "^a",
            "a$",
            "/err/",
            "Ch[0-9]",
            "\\d",
            "err%",
            "a/#",
            "a/+/b",
            "{site}",
            "$.a",
            "$LEVEL",
            "“on”",
            "on\u200b")) {
      assertThatThrownBy(() -> route("filter: {v: '" + value + "'}"), value)
          .hasMessageContainingAll(":5: v has ", "!literal");
      assertThat(route("filter: {v: !literal '" + value + "'}").reading().filter().get("v"))
          .containsExactly(new FilterValue(FilterValue.Kind.TEXT, value));
    }
  }

  @Test
  void ordinaryNamesAndValuesNeedNoTag() throws Exception {
    for (String value :
        List.of(
            "Living Room",
            "in progress",
            "not_home",
            "-5",
            "+5",
            "%",
            "%RH",
            "50%",
            "2026-03-04",
            "2026-03",
            "07:15",
            "1.2.3",
            "pump-1",
            "Node Control/Rebirth",
            "a@b.c",
            "°C",
            "#1")) {
      assertThat(route("filter: {v: '" + value + "'}").reading().filter().get("v"))
          .extracting(FilterValue::text)
          .containsExactly(value);
    }
    for (String name :
        List.of(
            "Date Time, GMT-05:00",
            "Temp, °F",
            "Wind and Rain",
            "RH%",
            "Speed [m/s]",
            "No.",
            "P+",
            "-A",
            "#",
            "@timestamp",
            "$id",
            "switch:0.apower",
            "Temp(1)",
            "温度")) {
      Route route =
          route("drop: ['%s']\n    rename: {'%<s': x}\n    time_field: '%<s'".formatted(name));
      assertThat(route.shaping().drop()).containsExactly(name);
      assertThat(route.shaping().rename()).containsOnlyKeys(name);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          filter: {v: != 5} -> for a tag
          filter: {v: ! 5} -> for a tag
          filter: {v: !in [1]} -> for a tag
          filter: {v: warn, error} -> a list of values in brackets
          filter: {'v >': 5} -> a comparison
          filter: {site: north} -> is a capture or a column that the route makes
          filter: {'${KEY}': 1} -> not in keys
          filter: {$.a: 1} -> JSONPath
          drop: password, pin -> [a, b]
          drop: password pin -> [a, b]
          drop: [password pin] -> several names
          drop: [PIN Password] -> several names
          rename: {sensor.id: s}\\n    drop: [id] -> which drop names
          set: {st: $site} -> a capture
          set: {st: <site>} -> a capture
          drop: ['password,pin'] -> several names
          drop: ${LIST} -> [a, b]
          drop: ['users[*].pin'] -> an index
          drop: ['*password*'] -> a wildcard
          drop: [a|b] -> alternatives
          drop: true -> a field's name
          drop: [Site] -> match captures
          drop: [pin]\\n    headers: {x-pin: pin} -> headers adds
          keep: {auth.pin: p}\\n    drop: [pin] -> which drop names
          drop: [id]\\n    device: id\\n    system_columns: [hw_device] -> would be empty
          drop: [password]\\n    format: raw -> a raw payload is sent whole
          pick: data\\n    format: raw -> a raw payload is sent whole
          drop: [Password]\\n    format: sparkplug -> none of its columns
          pick: a, b -> several names
          pick: .a -> begins with a dot
          pick: null -> a field's name
          split: 'a[]' -> an index
          keep: {/a/b: b} -> not written as a path
          keep: {b: $.a.b} -> JSONPath
          rename: {'{site}': s} -> a capture
          device: 'x-{site}' -> one whole capture
          device: site -> one whole capture
          device: ':key' -> one whole capture
          time_field: 'a[0]' -> an index
          set: {st: '{site}'} -> a capture
          set: {bar: psi * 0.07} -> a formula
          set: {<<: x} -> merge key
          destinations: main, copy -> [a, b]
          destinations: [] -> destinations is empty
          system_columns: hw_id hw_device -> [a, b]
          """)
  void aRouteKeyThatWouldNotDoWhatItSeemsToIsRefused(String keys, String advice) {
    assertThatThrownBy(() -> route(keys.replace("\\n", "\n")))
        .hasMessageContainingAll(":5: ", advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      quoteCharacter = '`',
      textBlock =
          """
          gateway_id: gw-$HOSTNAME -> a variable
          gateway_id: '{{ host }}' -> a variable
          data_dir: $HOME/data -> a variable
          gateway_id: null -> cannot be null
          allowed_tables: a.b.*, a.c.* -> [a, b]
          default_destinations: main copy -> [a, b]
          routes: [{match: 'a/>', ignore: true}] -> wildcard
          routes: [{match: 'a/:id', ignore: true}] -> wildcard
          routes: [{match: 'a/t[12]', ignore: true}] -> wildcard
          routes: [{match: 'a/(b|c)', ignore: true}] -> alternatives
          routes: [{match: 'a/b, a/c', ignore: true}] -> a list
          routes: [{match: a, table: a.b.c, drop: password, pin}] -> write that as [a, b]
          bridges: {b: {url: 'mqtt://localhost', topics: a/b a/c}} -> [a, b]
          bridges: {b: {url: 'mqtt://localhost', topics: ['a/*']}} -> wildcard
          bridges: {b: {url: 'mqtt://localhost', topics: ['a/{id}']}} -> a capture
          bridges: {b: {url: 'mqtt://localhost', topics: a, username: u, password: $PASS}} -> password looks like a variable
          """)
  void foreignSyntaxInAnyOtherKeyIsRefusedWithAdvice(String line, String advice) {
    assertThatThrownBy(() -> load(line)).hasMessageContainingAll(":2: ", advice);
  }

  @Test
  void aLiteralStandsForItselfAsAKeyOrAValue() throws Exception {
    Route route =
        route(
            "set: {a: !literal '{site} ${X}', b: True, c: ~, d: 'no', e: '${BRACES}'}\n"
                + "    rename: {!literal 'Ch[1]': ch1}");
    assertThat(route.shaping().constants().values())
        .containsExactly("\"{site} ${X}\"", "true", "null", "\"no\"", "\"{a}$BC\"");
    assertThat(route.shaping().rename()).containsOnlyKeys("Ch[1]");
    assertThat(load("routes: [{match: '$SYS/#', ignore: true}]").routes()).hasSize(1);
  }

  @Test
  void whatHasOnePlainReadingIsTaken() throws Exception {
    Route route =
        route(
            "drop: [Wind Speed, 'wind speed']\n    set: {country: NO, mode: off}\n"
                + "    rename: {'PM<2.5': pm, 'Temp, F': t, '1-0:1.8.0*255': kwh}");
    assertThat(route.shaping().drop()).containsExactly("Wind Speed", "wind speed");
    assertThat(route.shaping().constants().values()).containsExactly("\"NO\"", "\"off\"");
    assertThat(route.shaping().rename()).hasSize(3);
    assertThat(load("routes: [{match: '$EDC/{id}/#', table: a.b.c}]").routes()).hasSize(1);
  }

  private Route route(String keys) throws IOException, ConfigException {
    return load(ROUTE + keys).routes().get(0);
  }

  private Config load(String yaml) throws IOException, ConfigException {
    return ConfigLoader.load(
        Files.writeString(directory.resolve("headwater.yaml"), LOCAL + yaml),
        Map.of("LIST", "a,b", "BRACES", "{a}$BC"));
  }
}
