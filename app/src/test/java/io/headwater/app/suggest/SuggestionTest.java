package io.headwater.app.suggest;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.app.config.ConfigLoader;
import io.headwater.app.json.Json;
import io.headwater.core.config.ConfigException;
import io.headwater.core.format.csv.CsvFormat;
import io.headwater.core.format.form.FormFormat;
import io.headwater.core.format.influx.InfluxOptions;
import io.headwater.core.format.influx.Precision;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.Limits;
import io.headwater.core.route.Route;
import io.headwater.zerobus.ZerobusDestinationType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SuggestionTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "v | 21 | 22 | DOUBLE",
        "v | 9007199254740993 | 1 | DECIMAL(38,9)",
        "v | 0.10000000000000000001 | 1 | DECIMAL(38,20)",
        "v | 1e400 | 1 | STRING",
        "v | 1e99999999999 | 1 | STRING",
        "v | \"007\" | \"008\" | STRING",
        "v | 1 | \"72F\" | STRING",
        "v | [1] | 2 | VARIANT",
        "v | null | true | BOOLEAN",
        "v | \"2026-02-30T10:00:00Z\" | \"2026-03-04T10:00:00Z\" | STRING",
        "total | 1772608509 | 1772608510 | DOUBLE",
        "ts | 1772608509 | 1772608510 | TIMESTAMP",
        "ts | 1772608509 | 5000 | DOUBLE"
      })
  void typesAlterNoValue(String name, String first, String second, String type) {
    Suggestion suggestion =
        suggest(
            sample("a", "{\"" + name + "\":" + first + "}"),
            sample("a", "{\"" + name + "\":" + second + "}"));
    assertThat(suggestion.sql()).contains("`" + name + "` " + type + ",");
    assertThat(suggestion.warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a\"b: [c",
        "x\nqueue: 1",
        "${HOME}",
        "a+b#*",
        "back\\slash",
        "größe 🌡",
        "`; DROP TABLE t; --",
        "\u2028",
        "null",
        ""
      })
  void aSendersTextStaysText(String text) throws IOException, ConfigException {
    String payload = Json.MAPPER.createObjectNode().put(text, 1).put(text + "!", 2).toString();
    Suggestion suggestion = suggest(sample("in/" + text, payload));
    assertThat(suggestion.warnings()).isEmpty();
    assertThat(suggestion.sql()).matches("[\\w\\s`.,;()'-]+").doesNotContain("DROP TABLE");
    Route route = load(suggestion).get(0);
    assertThat(route.match().matches("in/" + text)).isTrue();
    assertThat(route.shaping().rename()).containsOnlyKeys(text, text + "!");
  }

  @Test
  void aKeyTooLongForALineOfYamlIsRenamed() throws IOException, ConfigException {
    String key = "k".repeat(1100);
    Suggestion suggestion = suggest(sample("in", "{\"" + key + "\":1}"));
    assertThat(load(suggestion).get(0).shaping().rename()).containsOnlyKeys(key);
  }

  @Test
  void aNewRouteDropsCredentials() throws IOException, ConfigException {
    String payload =
        "{'t':1,'wrong_password':2,'wifi':{'Password':'a','password':'b'},'mqttPassword':'c',"
            + "'users':[{'api-key':3}],'${x};pwd':'d'}";
    Suggestion suggestion = suggest(sample("in", payload.replace('\'', '"')));
    assertThat(load(suggestion).get(0).shaping().drop())
        .containsExactly("${x};pwd", "api-key", "mqttPassword", "Password");
    assertThat(suggestion.sql()).contains("`wrong_password` DOUBLE").doesNotContain("wifi", "mqtt");
    assertThat(suggestion.warnings()).isEmpty();
  }

  @Test
  void aCredentialGetsAColumnOnlyIfItsRouteNamesIt() throws IOException, ConfigException {
    String routes = "routes: [{match: in, table: main.iot.t, rename: {station: passkey}}]";
    Suggestion suggestion =
        suggest(
            load(new Suggestion(routes, "", List.of())),
            sample("in", "{\"station\":\"a\",\"password\":\"b\"}"));
    assertThat(suggestion.sql()).contains("`passkey` STRING").doesNotContain("password");
    assertThat(suggestion.warnings()).anyMatch(one -> one.contains("'password' is named like a"));
  }

  @Test
  void unlikePayloadsGetRoutesOfTheirOwn() throws IOException, ConfigException {
    Suggestion suggestion =
        suggest(
            sample("site/m1/air", "{\"t\":1}"),
            sample("site/m1/power", "{\"w\":1}"),
            sample("site/m2/air", "{\"t\":2}"),
            sample("site/m2/power", "{\"w\":2}"),
            sample("homeassistant/x/config", "{}"),
            SampledMessage.of("camera", new byte[] {-1, -40}));
    assertThat(load(suggestion))
        .extracting(route -> route.match() + " " + route.table() + " " + route.format())
        .containsExactly(
            "homeassistant/# null JSON",
            "site/{device}/air main.iot.site_air JSON",
            "site/{device}/power main.iot.site_power JSON",
            "camera main.iot.camera RAW");
  }

  @Test
  void aUnifiedNamespaceGetsOneTableWithItsPathAndAColumnForEachType()
      throws IOException, ConfigException {
    String tag = "{\"value\":%s,\"timestamp\":1772608509000}";
    Suggestion suggestion =
        suggest(
            sample("acme/berlin/press/line1/speed", tag.formatted("1.5")),
            sample("acme/berlin/press/line1/mode", tag.formatted("\"AUTO\"")),
            sample("acme/berlin/press/line1/m2/running", tag.formatted("true")),
            sample("acme/berlin/weather", "{\"wind\":3}"));
    assertThat(load(suggestion))
        .extracting(route -> route.match() + " " + route.table())
        .containsExactly(
            "acme/berlin/weather main.iot.acme_berlin_weather", "acme/{path...} main.iot.acme");
    assertThat(suggestion.sql())
        .contains(
            "`path` STRING", "`value` DOUBLE", "`string_value` STRING", "`bool_value` BOOLEAN")
        .contains("`timestamp` TIMESTAMP");
    assertThat(suggestion.warnings()).isEmpty();
  }

  @Test
  void aCsvThatCannotBeReadStaysRawWithTheReason() {
    Suggestion suggestion =
        suggest(SampledMessage.of("logger", "unit;t\n°C;21\n°F;70\n".getBytes(ISO_8859_1)));
    assertThat(suggestion.routes()).contains("format: raw");
    assertThat(suggestion.warnings()).singleElement().asString().contains("as csv: ", "charset");
  }

  @Test
  void formsAndDeclaredCharsetsAreRead() throws IOException, ConfigException {
    Suggestion suggestion =
        suggest(
            sample("station", "id=st1&tempf=41.2"),
            new SampledMessage(
                "logger",
                "unit;t\n°C;21\n°F;70\n".getBytes(ISO_8859_1),
                List.of(
                    Objects.requireNonNull(
                        Message.contentTypeHeader("text/csv; charset=iso-8859-1"))),
                null,
                null,
                false));

    assertThat(load(suggestion))
        .extracting(Route::format)
        .containsOnly(FormFormat.FORM, CsvFormat.CSV);
    assertThat(suggestion.sql()).contains("`tempf` DOUBLE", "`unit` STRING");
    assertThat(suggestion.warnings()).isEmpty();
  }

  @Test
  void sparkplugDataWithNoBirthGetsAllItsColumns() throws IOException, ConfigException {
    // One metric that has only the alias 7.
    Suggestion suggestion = suggest(sample("spBv1.0/g/NDATA/n", "\022\002\020\007"));
    assertThat(load(suggestion))
        .extracting(route -> route.match() + " " + route.format())
        .containsExactly("spBv1.0/# SPARKPLUG");
    assertThat(suggestion.sql()).contains("`node_id` STRING", "`seq` BIGINT", "`value` DOUBLE");
  }

  @Test
  void eachMeasurementOfAWriteGetsATable() throws IOException, ConfigException {
    Suggestion suggestion =
        suggest(
            sample("influx/site/disk", "disk,device=sda,host=a used=1i 1772608509123456789"),
            sample("influx/site/swap", "swap,host=a used=1i,updated=1772608509i"));
    assertThat(load(suggestion))
        .extracting(one -> one.match() + " " + one.format() + " " + one.reading().device())
        .containsExactly("influx/site/disk INFLUX host", "influx/site/swap INFLUX host");
    assertThat(suggestion.routes()).doesNotContain("time_field", "measurement", "precision");
    assertThat(suggestion.sql())
        .contains("`influx_site_swap`", "`time` TIMESTAMP", "`used` DOUBLE");
    assertThat(suggestion.warnings()).isEmpty();
  }

  @Test
  void linesOnATopicKeepTheirMeasurementAndGetTheirPrecision() throws IOException, ConfigException {
    Suggestion suggestion = suggest(sample("barn/air", "temp v=1 1772608509\nhum v=2 1772608509"));
    assertThat(load(suggestion).get(0).reading().options().find(InfluxOptions.class))
        .contains(new InfluxOptions(Precision.SECONDS, "measurement"));
    assertThat(suggestion.sql()).contains("`time` TIMESTAMP", "`measurement` STRING");
    assertThat(suggestion.warnings()).isEmpty();
  }

  @Test
  void aBrokenSampleIsReported() {
    assertThat(
            suggest(sample("tele/a/SENSOR", "{\"t\":1}"), sample("tele/b/SENSOR", "{\"t\":"))
                .warnings())
        .singleElement()
        .asString()
        .contains("1 of 2 samples cannot be read as json");
  }

  @Test
  void routesWithExpressionsAreKeptAndTheirTablesGetTheAddedColumns()
      throws IOException, ConfigException {
    Files.writeString(directory.resolve("assets.csv"), "device,code,kw\np1,7,\np2,A7,1.5\n");
    String routes =
        """
        routes:
          - {match: "e/#", where: "s > 500", table: main.iot.alarms}
          - match: "e/#"
            table: main.iot.events
            compute: {bar: "psi * 0.0689", low: "psi < 5"}
            lookup: {file: assets.csv, key: device}
        """;
    Suggestion suggestion =
        suggest(
            load(new Suggestion(routes, "", List.of())),
            sample("e/1", "{\"s\":1,\"device\":\"p1\"}"));
    assertThat(suggestion.routes())
        .contains("keep the route \"e/# where s > 500\"")
        .doesNotContain("match:");
    assertThat(suggestion.sql())
        .containsSubsequence(
            "`alarms`",
            "`s` DOUBLE",
            "`events`",
            "`code` STRING",
            "`kw` DOUBLE",
            "`bar` DOUBLE",
            "`low` BOOLEAN");
    assertThat(suggestion.warnings()).isEmpty();
  }

  private List<Route> load(Suggestion suggestion) throws IOException, ConfigException {
    Path file =
        Files.writeString(
            directory.resolve("headwater.yaml"),
            "destinations: {local: {type: local}}\n" + suggestion.routes());
    return ConfigLoader.load(file, Map.of()).routes();
  }

  private static SampledMessage sample(String source, String payload) {
    return SampledMessage.of(source, payload.getBytes(UTF_8));
  }

  private static Suggestion suggest(SampledMessage... samples) {
    return suggest(List.of(), samples);
  }

  private static Suggestion suggest(List<Route> routes, SampledMessage... samples) {
    return Suggestion.of(
        List.of(samples),
        new Suggestion.Options(
            routes,
            Limits.DEFAULTS,
            new ZerobusDestinationType().exampleSql(),
            "main.iot",
            ZoneId.of("UTC")));
  }
}
