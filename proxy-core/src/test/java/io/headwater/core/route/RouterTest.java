package io.headwater.core.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouterTest {
  private static final List<Route> ROUTES =
      List.of(
          new Route(new SourcePattern("homeassistant/#"), null, JsonFormat.JSON),
          new Route(
              new SourcePattern("tele/+/SENSOR"),
              new TableName("main.iot.sensors"),
              JsonFormat.JSON),
          new Route(new SourcePattern("tele/#"), new TableName("main.iot.blobs"), RawFormat.RAW),
          new Route(
              new SourcePattern("main.iot.old"), new TableName("main.iot.new"), JsonFormat.JSON));

  @ParameterizedTest
  @CsvSource({
    "tele/a/SENSOR,     '',            main.iot.sensors,  JSON",
    "tele/a/STATE,      '',            main.iot.blobs,    RAW",
    "tele/a/STATE,      main.iot.mine, main.iot.mine,     JSON",
    "homeassistant/x,   main.iot.mine, main.iot.mine,     JSON",
    "main.iot.old,      '',            main.iot.new,      JSON",
    "my-cat.iot_2.T,    '',            my-cat.iot_2.T,    JSON",
    "main.iot,          '',            main.iot.messages, RAW",
    "a.b.c.d,           '',            main.iot.messages, RAW",
    "a/b.c.d,           '',            main.iot.messages, RAW",
  })
  void takesTheHeaderThenTheFirstRouteThenTheSourceThenTheUnroutedTable(
      String source, String named, String table, String format) {
    RouteTarget target =
        new Router(ROUTES, new TableName("main.iot.messages")).route(source, named);
    assertThat(((RouteTarget.Table) target).table().name()).isEqualTo(table);
    assertThat(target.routing().format().name()).isEqualTo(format);
  }

  @ParameterizedTest
  @CsvSource({
    "$aws/things/1/shadow/update, '#'",
    "$SYSTEM/a, '#'",
    "$SYS/broker/load, $SYS/broker/+",
    "$SYS/broker/connection/x/state, $SYS/#",
    "$SYS, $SYS/#"
  })
  void onlyARouteThatNamesItTakesASystemTopic(String source, String route) {
    TableName table = new TableName("main.iot.all");
    Router router =
        new Router(
            List.of(
                new Route(new SourcePattern("#"), table, JsonFormat.JSON),
                new Route(new SourcePattern("$SYS/broker/+"), table, JsonFormat.JSON)),
            table);

    RouteTarget target = router.route(source, "");

    assertThat(target.routing().route()).isEqualTo(route);
    assertThat(target instanceof RouteTarget.Ignore).isEqualTo(route.equals("$SYS/#"));
  }

  @Test
  void saysWhyAMessageHasNoTable() {
    Router router = new Router(ROUTES, null);
    assertThat(router.route("homeassistant", "")).isInstanceOf(RouteTarget.Ignore.class);
    assertThat(((RouteTarget.None) router.route("line\nbreak", "")).reason())
        .contains("'line\\u000abreak'");
    assertThat(((RouteTarget.None) router.route("a.b.c", "readings")).reason())
        .contains("'readings'", "catalog.schema.table");
  }

  @ParameterizedTest
  @CsvSource({
    "a/+, a/b, true",
    "a/+, a/, true",
    "a/+, a, false",
    "a/+, a/b/c, false",
    "a/#, a, true",
    "a/#, a/b/c, true",
    "a/#, ab, false",
    "'#', /, true",
    "a/b, a/b/, false",
    "+/+, /a, true",
    "a, ab, false"
  })
  void matchesAsMqttDoes(String pattern, String source, boolean matches) {
    assertThat(new SourcePattern(pattern).matches(source)).isEqualTo(matches);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a/#/b", "a#", "a+/b", "a/*", "a{b}", "{a...}/b", "{a}/{a}", "{}"})
  void refusesWhatIsNoPattern(String pattern) {
    assertThatThrownBy(() -> new SourcePattern(pattern))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
