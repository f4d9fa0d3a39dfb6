package io.headwater.core.derive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.config.ConfigException;
import io.headwater.core.config.Section;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.model.Priority;
import io.headwater.core.model.Routing;
import io.headwater.core.route.Route;
import io.headwater.core.route.config.RoutesReader;
import io.headwater.core.testing.TestConfig;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DerivedTablesReaderTest {
  private static final String ROUTE = "routes: [{match: 'in/#', table: a.b.raw}]\n";

  @Test
  void tablesComeAfterTheirSourcesWithTheDefaultDestinations() throws ConfigException {
    List<DerivedTable> tables =
        read(
            ROUTE
                + """
                derived_tables:
                  - table: a.b.changes
                    from: a.b.minutes
                    deadband: {level: .5, volts: 1 %, state: 0}
                    at_least_every: 7d
                    priority: high
                  - {table: a.b.minutes, from: a.b.raw, by: device, every: 1m, destinations: []}
                """);
    assertThat(tables).extracting(DerivedTable::name).containsExactly("a.b.minutes", "a.b.changes");
    assertThat(tables.get(0).describe()).isEqualTo("windows of 60 s, by device");
    assertThat(tables.get(0).destinations()).containsExactly(Routing.NO_DESTINATION);
    assertThat(tables.get(1).destinations()).containsExactly("usual");
    assertThat(tables.get(1).priority()).isEqualTo(Priority.HIGH);
    assertThat(((DerivedTable.Deadband) tables.get(1).rule()).bands())
        .hasToString("{level=0.5, state=0, volts=1%}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          by: [d] -> either every or deadband
          every: 1m, deadband: {v: 1} -> not both
          every: 60 -> with its unit
          every: 10ms -> from 1000ms
          evry: 1m -> unknown key 'evry'
          every: 1m, at_least_every: 5m -> goes with deadband
          deadband: {v: 1}, grace: 5s -> goes with every
          deadband: {} -> names no column
          deadband: 0.5 -> `key: value` pairs
          deadband: {v: -1} -> write an amount
          deadband: {v: "0,5"} -> write an amount
          deadband: {v: 1e999999} -> write an amount
          deadband: {v: 1, V: 2} -> twice
          deadband: {v: 1}, by: [V] -> comes twice
          every: 1m, by: [d], ignore: [d] -> comes twice
          every: 1m, by: [Count] -> has its own Count
          every: 1m, by: [hw_device] -> filled only at delivery
          every: 1m, destinations: [] -> no entry of derived_tables is from a.b.out
          every: 1m, destinations: , priority: low -> destinations is empty
          every: 1m, priority: urgent -> write one of
          """)
  void aMistakeInAnEntryIsNamedWithItsLine(String keys, String message) {
    assertThatThrownBy(
            () -> read(ROUTE + "derived_tables:\n- {table: a.b.out, from: a.b.raw, " + keys + "}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("test.yaml:3", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " -> ",
      textBlock =
          """
          a.b.x a.b.x -> a.b.x from a.b.x
          a.b.x a.b.y, a.b.y a.b.z, a.b.z a.b.x -> a.b.x from a.b.y from a.b.z from a.b.x
          a.b.x a.b.raw, a.b.X a.b.raw -> an earlier derived table
          a.b.raw a.b.x -> sends other rows to a.b.raw
          a.b.x a.b.RAW -> spelled as the table is: a.b.raw
          a.b.x a.b.letters -> dead_letter_table
          c.d.x a.b.raw -> c.d.x is not among the allowed_tables
          """)
  void tablesThatDoNotGoTogetherAreRefused(String pairs, String message) {
    String entries = pairs.replaceAll("([\\w.]+) ([\\w.]+)", "{table: $1, from: $2, every: 1m}");
    assertThatThrownBy(
            () -> read(ROUTE + "dead_letter_table: a.b.letters\nderived_tables: [" + entries + "]"))
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({"a.b.other, is from a.b.other", "a.b.{kind}, named in full"})
  void aRouteWithNoDestinationNeedsAReader(String table, String message) {
    String yaml =
        """
        derived_tables: [{table: a.b.out, from: a.b.raw, every: 1m}]
        routes:
          - {match: raw, table: a.b.raw, destinations: []}
          - {match: 'in/{kind}', table: '%s', destinations: []}
        """;
    assertThatThrownBy(() -> read(yaml.formatted(table)))
        .hasMessageContainingAll("test.yaml:4", message);
  }

  private static List<DerivedTable> read(String yaml) throws ConfigException {
    Section root = TestConfig.parse(yaml);
    List<Route> routes = RoutesReader.read(root, Formats.BUILT_IN, name -> name);
    return DerivedTablesReader.read(
        root, routes, name -> name, List.of("usual"), new TableGrant(List.of("a.*")));
  }
}
