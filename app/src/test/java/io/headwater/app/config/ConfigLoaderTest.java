package io.headwater.app.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.database.LocalDatabase.LocalLimits;
import io.headwater.core.text.Sizes;
import io.headwater.storage.ledger.DestinationRef;
import io.headwater.zerobus.ZerobusSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigLoaderTest {
  private static final String LOCAL = "destinations: {main: {type: local}}\n";
  private static final String SECRET = "s3cr3t: #$1";
  private static final String ZEROBUS =
      """
      destinations:
        main:
          type: zerobus
          workspace_url: https://dbc-1.cloud.databricks.com
          endpoint: 123.zerobus.us-west-2.cloud.databricks.com
          client_id: 007
      """;

  @TempDir Path directory;

  @Test
  void aFileGetsNoTableThatItDoesNotName() throws Exception {
    Config config = load(LOCAL);
    assertThat(config.unroutedTable()).isNull();
    assertThat(config.dataDir()).isEqualTo(directory.resolve("data"));
    assertThat(config.listeners()).isEqualTo(ConfigLoader.builtIn().listeners());
    assertThat(ConfigLoader.builtIn().unroutedTable()).hasToString("local.default.messages");
    assertThat(config.routes()).isEmpty();
    assertThat(ConfigLoader.builtIn().routes())
        .map(route -> route.match() + " " + route.table())
        .containsExactly("influx/+/+ local.default.influx");
  }

  @Test
  void theLocalDestinationHasOnlyTheLimitsThatAreSet() throws Exception {
    assertThat(load(LOCAL).destinations().get(0))
        .extracting("settings.limits")
        .isEqualTo(LocalLimits.NONE);
    Config config = load("destinations: {main: {type: local, retention: 30d, max_size: 2GB}}");
    assertThat(config.destinations().get(0))
        .extracting("settings.limits")
        .isEqualTo(new LocalLimits(Duration.ofDays(30), 2L << 30));
  }

  @Test
  void aDestinationMayGiveWayButCannotBeSparedByAQueueThatDiscards() throws Exception {
    assertThat(load("destinations: {a: {type: local, when_full: drop_oldest}}").destinationRefs())
        .containsExactly(new DestinationRef("a", true, true));
    assertThatThrownBy(
            () ->
                load(
                    "destinations: {a: {type: local, when_full: block}}\n"
                        + "queue: {when_full: drop_oldest}"))
        .hasMessageContaining("to spare this one");
  }

  @Test
  void aSecretComesWholeFromTheEnvironmentOrAFileAndIsNeverShown() throws Exception {
    Files.writeString(directory.resolve("secret.txt"), "\uFEFF" + SECRET + "\r\n");
    for (String line : List.of("client_secret: ${SECRET}", "client_secret_file: secret.txt")) {
      Config config = load(ZEROBUS + "    " + line + "\n");
      ZerobusSettings zerobus = (ZerobusSettings) config.destinations().get(0).settings();
      assertThat(zerobus.workspace().clientSecret()).isEqualTo(SECRET);
      assertThat(zerobus.workspace().clientId()).isEqualTo("007");
      assertThat(config.toString()).doesNotContain("s3cr3t");
    }
    assertThat(load(LOCAL + "gateway_id: a$${b}$c").gatewayId()).isEqualTo("a${b}$c");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "client_secret: \"s3cr3t",
        "client_secret:s3cr3t",
        "client_secret: *s3cr3t",
        "client_secret: [s3cr3t]",
        "client_secret: a${s3cr3t!",
        "client_secret=s3cr3t: x",
        "client_secret: x\n    ack_timeout: ${SECRET}"
      })
  void anErrorNearASecretDoesNotShowIt(String line) {
    assertThatThrownBy(() -> load(ZEROBUS + "    " + line + "\n"))
        .isInstanceOf(ConfigException.class)
        .hasMessageNotContaining("s3cr3t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1536MB", "1.5GB", "1.5 gb", "1.5GiB", "1.5G", "'1536 MB '"})
  void readsASizeAsPeopleWriteIt(String size) throws Exception {
    assertThat(load(LOCAL + "queue:\n  max_size: " + size).queue().maxBytes())
        .isEqualTo(1536L * Sizes.MB);
  }

  @Test
  void readsAFileAsEditorsSaveIt() throws Exception {
    String clean = LOCAL + "gateway_id: Werk-Süd\nroutes:\n  # none yet\n";
    Config expected = load(clean);
    assertThat(expected.gatewayId()).isEqualTo("Werk-Süd");
    List<Config> variants =
        List.of(
            load("\uFEFF" + clean.replace("\n", "  \r\n")),
            load("---\n" + clean + "---\n"),
            load(("\uFEFF" + clean).getBytes(StandardCharsets.UTF_16LE)));
    for (Config variant : variants) {
      // The id is that of the bytes.
      assertThat(variant.toString().replace(variant.id(), expected.id()))
          .isEqualTo(expected.toString());
    }
    assertThatThrownBy(() -> load(clean.getBytes(ISO_8859_1))).hasMessageContaining("not UTF-8");
    assertThatThrownBy(() -> load("d\0a\0")).hasMessageContaining("save it as UTF-8");
    for (String pasted : List.of("data_dir:\u00a0a\ngateway_id: b", "queue:\n\u00a0 a: 1")) {
      assertThatThrownBy(() -> load(LOCAL + pasted)).hasMessageContaining("a no-break space");
    }
  }

  static Stream<Arguments> mistakes() {
    return Stream.of(
        Arguments.of("", "the file has no settings"),
        Arguments.of("data_dir: x", ":1: the config names no destination"),
        Arguments.of(
            LOCAL + "listners: []",
            ":2: unknown key 'listners' in the config; the keys are data_dir,"),
        Arguments.of(LOCAL + "data_dir: a\ndata_dir: b", ":3: the key 'data_dir' comes twice"),
        Arguments.of(LOCAL + "data_dir: ${UNSET}", ":2: the environment variable UNSET is not set"),
        Arguments.of(
            LOCAL + "data_dir: ~/data", ":2: data_dir cannot be '~/data': ~ means nothing here"),
        Arguments.of(LOCAL + "queue:\n\tmax_size: 5GB", ":3: not valid YAML"),
        Arguments.of(
            LOCAL + "queue:\n  max_size: 5",
            ":3: max_size cannot be '5': write a size with its unit"),
        Arguments.of(LOCAL + "queue:\n  max_size: 1,5GB", ":3: max_size cannot be '1,5GB'"),
        Arguments.of(
            LOCAL + "queue: {max_size: 5KB}", ":2: max_size cannot be '5KB': it must be from 1MB"),
        Arguments.of(LOCAL + "queue: {commit_delay: 1m}", "it must be from 0ms to 5s"),
        Arguments.of(
            LOCAL + "queue: {when_full: drop}", "write one of block, drop_new, drop_oldest"),
        Arguments.of(
            LOCAL + "listeners: [{protocol: mqtt, address: 1883}]", "write a host and a port"),
        Arguments.of(
            LOCAL + "listeners: [{protocol: mqtt, address: '0.0.0.0:1883'}]",
            "write `anonymous: true`"),
        Arguments.of(
            LOCAL + "listeners: [{protocol: http, address: '127.0.0.1.example:80'}]",
            "write `anonymous: true`"),
        Arguments.of(LOCAL + "allowed_tables: [readings]", "can match no table"),
        Arguments.of(
            LOCAL + "listeners: [{protocol: http, address: '127.0.0.1:9600'}]",
            "given to two listeners"),
        Arguments.of(
            LOCAL + "routes:\n  - match: #\n    table: a.b.c",
            ":3: match has no value; give one, in quotes if it starts with #"),
        Arguments.of(
            LOCAL + "routes:\n  - {match: a}",
            ":3: a route needs either a table or `ignore: true`"),
        Arguments.of(route("device: '{id}'"), "device has '{id}', which match does not capture"),
        Arguments.of(route("drop: [{kind}]"), "put one in quotes"),
        Arguments.of(route("time_zone: Berlin"), "such as Europe/Berlin"),
        Arguments.of(route("time_pattern: YYYY-MM-DD"), "write yyyy for the year"),
        Arguments.of(route("time_pattern: 'hh:mm'"), "HH the hour"),
        Arguments.of(route("time_unit: days"), "one of s, ms"),
        Arguments.of(route("system_columns: [id]"), "cannot have 'id': write one of hw_id"),
        Arguments.of(route("filter: {a: []}"), "a filter needs a value"),
        Arguments.of(route("format: raw, filter: {a: 1}"), "has no fields"),
        Arguments.of(route("format: csv, http_get: true"), "takes no other format"),
        Arguments.of(route("rename: [a]"), "`key: value` pairs"),
        Arguments.of(LOCAL + "routes: [{match: a, table: 'a.b.{c}'}]", "table has '{c}'"),
        Arguments.of(
            LOCAL + "routes: [{match: a, ignore: true}, {match: a, table: a.b.c}]",
            "never be used"),
        Arguments.of(LOCAL + "routes:\n  match: a", ":2: routes must be a list"),
        Arguments.of(LOCAL + "unrouted_table: messages", "write catalog.schema.table"),
        Arguments.of(LOCAL + "---\nqueue: {max_size: 1GB}", ":3: a second YAML document"),
        Arguments.of(
            "destinations: {main: {type: local, endpoint: x}}", "unknown key 'endpoint' in main"),
        Arguments.of(
            "destinations: {main: {type: local, ack_timeout: 60}}",
            "write a duration with its unit"),
        Arguments.of("destinations: {main: {type: local, retention: 0d}}", "1000ms to 36500d"),
        Arguments.of("destinations: {main: {type: local, max_size: 2KB}}", "must be from 1MB"),
        Arguments.of(ZEROBUS + "    retention: 30d", "unknown key 'retention' in main"),
        Arguments.of(ZEROBUS, ":3: main needs either client_secret or client_secret_file"),
        Arguments.of(ZEROBUS + "    client_secret_file: nowhere", "nowhere: no such file"),
        Arguments.of(ZEROBUS.replace("https://dbc", "http://dbc"), ":4: workspace_url cannot be"),
        Arguments.of(ZEROBUS.replace("123.", ""), ":5: endpoint cannot be"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsOneLineWithItsPlaceAndWhatIsRight(String yaml, String message) {
    assertThatThrownBy(() -> load(yaml))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith(directory.resolve("headwater.yaml").toString())
        .hasMessageContaining(message)
        .hasMessageNotContaining("\n");
  }

  private static String route(String keys) {
    return LOCAL + "routes: [{match: '{kind}', table: a.b.c, " + keys + "}]";
  }

  private Config load(String yaml) throws IOException, ConfigException {
    return load(yaml.getBytes(UTF_8));
  }

  private Config load(byte[] yaml) throws IOException, ConfigException {
    return ConfigLoader.load(
        Files.write(directory.resolve("headwater.yaml"), yaml), Map.of("SECRET", SECRET));
  }
}
