package io.headwater.app.fleet;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.app.access.ClientsFile;
import io.headwater.app.testing.LiveGateway;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.model.Protocol;
import io.headwater.core.status.FleetConfigStatus;
import io.headwater.core.status.FleetConfigStatus.State;
import io.headwater.core.status.SourceStatus;
import io.headwater.core.status.TableStatus;
import io.headwater.core.testing.Await;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A gateway that pulls its config. Each test begins with {@link #GOOD} in force. */
class FleetGatewayTest {
  private static final String GOOD = "routes: [{match: 'pumps/#', table: 'main.${site}.pumps'}]\n";
  private static final String OTHER = "routes: [{match: 'pumps/#', table: main.iot.other}]\n";
  private static final String DERIVED =
      """
      routes: [{match: 'pumps/#', table: main.iot.raw, destinations: []}]
      derived_tables: [{table: main.iot.hours, from: main.iot.raw, every: 1h, grace: 1h}]
      """;
  private static final String PUMPS = "main.north.pumps";

  @TempDir static Path directory;

  private static FileServer server;
  private static LiveGateway site;
  private static Path configFile;
  private static String localConfig;
  private String goodId;

  @BeforeAll
  static void start() throws Exception {
    server = new FileServer();
    String id = server.publish(GOOD);
    String settings =
        """
        vars: {site: north}
        allowed_tables: [main.*]
        routes: [{match: 'own/#', table: main.iot.own}]
        fleet_config: {url: '%s', every: 1h}
        """;
    site = new LiveGateway(directory, settings.formatted(server.url()));
    configFile = directory.resolve("headwater.yaml");
    localConfig = Files.readString(configFile);
    Await.until("the first pull, which nobody asks for", () -> id.equals(fleet().appliedId()));
  }

  @AfterAll
  static void stop() throws IOException {
    site.close();
    server.close();
  }

  @BeforeEach
  void putTheGoodFileBack() throws IOException {
    server.instead = null;
    goodId = server.publish(GOOD);
    Files.writeString(configFile, localConfig);
    assertThat(site.gateway().reload()).endsWith("current, and " + goodId + " is in force.");
    server.log.clear();
  }

  @Test
  void aChangeIsRolledOutAndBackAndLocalRoutesComeFirst() throws IOException {
    String id =
        pull("routes: [{match: 'own/#', ignore: true}, {match: '#', table: main.iot.rest}]");

    assertThat(site.gateway().status().configId()).isEqualTo(id);
    assertThat(tableOf("own/1")).isEqualTo("main.iot.own");
    assertThat(tableOf("pumps/1")).isEqualTo("main.iot.rest");
    pull(GOOD);
    assertThat(site.gateway().status().configId()).isEqualTo(goodId);
    assertThat(tableOf("pumps/1")).isEqualTo(PUMPS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '# none'                                          | has no settings
          'OTHER listeners: []'                            | unknown key 'listeners' in a fleet file
          'OTHER destinations: {x: {type: local}}'         | unknown key 'destinations'
          'OTHER allowed_tables: [a.b.c]'                  | unknown key 'allowed_tables'
          'OTHER include: headwater.yaml'                  | unknown key 'include'
          'OTHER vars: {site: south}'                      | unknown key 'vars'
          'OTHER fleet_config: {every: 24h}'              | unknown key 'fleet_config'
          'OTHER bridges: {}'                              | unknown key 'bridges'
          'OTHER clients: {a: {secret: hidden}}'           | fleet file:2: a client has only its secret
          'OTHER clients: {a: {secret_hash: hidden}}'      | fleet file:2: a client has only its secret
          'routes: [{match: a, table: "a.b.${PATH}"}]'     | reads no environment variable
          'routes: [{match: a, ignore: yes}, {match: a, ignore: yes}]' | the same match
          'routes: [{match: a, table: a.b.c, lookup: {file: x.csv, key: k}}]' | file names a file
          'sources: {a: {type: modbus, url: "rtu:///none"}}' | url names a serial port
          'derived_tables: [{table: a.b.c, from: main.a.b, every: 1m}]' | not among the allowed_tables
          'routes: {a: b}'                                 | must be a list
          'Please sign in'                                 | `key: value` pairs
          """)
  void aBadFileChangesNothingIsReportedAndIsDownloadedOnce(String text, String error)
      throws IOException {
    String id = pull(text.replace("OTHER ", OTHER));
    site.gateway().reload();

    FleetConfigStatus fleet = fleet();
    assertThat(fleet.state()).isEqualTo(State.REFUSED);
    assertThat(fleet.lastError()).contains(error).doesNotContain("hidden");
    assertThat(fleet.publishedId()).isEqualTo(id);
    assertThat(site.gateway().status().configId()).isEqualTo(goodId);
    assertThat(tableOf("pumps/1")).isEqualTo(PUMPS);
    assertThat(server.downloads()).isOne();
  }

  @Test
  void localSourcesAndDerivedTablesWinAndARollbackEndsThePulledOnes() throws IOException {
    try (Socket plc = new Socket()) {
      plc.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String source =
          "{type: modbus, url: 'tcp://127.0.0.1:%d', every: 1h, points: {a: {coil: 0}}}"
              .formatted(plc.getLocalPort());
      String both =
          """
          sources: {%s}
          derived_tables: [{table: main.iot.changes, from: main.iot.%s, deadband: {a: 1}}]
          """;
      Files.writeString(configFile, localConfig + both.formatted("own: " + source, "own"));
      pull(GOOD + both.formatted("own: {type: none}, more: " + source, "other"));

      assertThat(sources()).containsExactly("more", "own");
      assertThat(site.cli("check")).containsPattern("main.iot.changes has .*, from main.iot.own");
      pull(GOOD);
      assertThat(sources()).containsExactly("own");
    }
  }

  @Test
  void aDerivedTablesBacklogStopsNeitherARollbackNorAStartWithNoFile() throws Exception {
    pull(DERIVED);
    site.gateway().pauses().set("main.iot.hours", true);
    site.post("pumps/1", "{\"a\":1}");

    pull(GOOD);
    assertThat(fleet().appliedId()).isEqualTo(goodId);
    Await.until("its window is a row", () -> accepted().getOrDefault("main.iot.hours", 0L) == 1);

    pull(DERIVED);
    site.gateway().pauses().set("main.iot.hours", true);
    site.post("pumps/1", "{\"a\":1}");
    server.instead = exchange -> exchange.sendResponseHeaders(503, -1);
    damage("applied");
    assertThat(site.cli("check")).contains("main.iot.hours");
    damage("published");
    site.restart();

    Await.until("its window is a row", () -> accepted().getOrDefault("main.iot.hours", 0L) == 2);
    Await.until("a pull has failed", () -> fleet().state() == State.FAILING);
    assertThat(fleet().appliedId()).isNull();
    assertThat(fleet().lastError()).contains("HTTP 503", "applied is damaged");
    assertThat(tableOf("own/1")).isEqualTo("main.iot.own");
    server.instead = null;
    pull(GOOD);
    assertThat(site.cli("check")).contains("with the file " + goodId);
  }

  @Test
  void anErrorNamesItsOwnLineAfterARouteThatGaveWay() throws IOException {
    pull("routes:\n- {match: 'own/#', ignore: true}\n- {match: b, table: a.b.c, destinations: []}");

    assertThat(fleet().lastError()).contains("fleet file:3: destinations is empty");
  }

  @Test
  void clientEntryMakesAnEntryThatTakesItsSecret() throws IOException {
    LiveGateway.Run entry =
        site.launch("client", "entry", "@7", "--tables", "main.*", "--topics", "pumps/a*\"${b}");
    pull(GOOD + "clients:\n" + entry.exits(0));
    String secret = entry.err().toString().strip().replaceFirst(".* ", "");

    assertThat(post("pumps/1", secret)).as("its topics bind it").isEqualTo(403);
    assertThat(post("pumps/a*%22$%7Bb%7D", secret)).isEqualTo(200);
  }

  @Test
  void pulledClientsStayWithinTheAllowedTablesYieldToLocalOnesAndAreRevoked() throws IOException {
    Client local =
        new Client("both", SecretHash.ofNewSecret("local"), List.of("*"), List.of(), List.of());
    new ClientsFile(site.gateway().store().config().location())
        .edit(clients -> clients.put("both", local));
    pull(
        """
        routes: [{match: 'out/#', table: other.iot.out}, {match: '#', table: main.iot.rest}]
        clients:
          pump: {secret_hash: '%s', tables: ['*'], topics: ['pumps/#', 'out/#']}
          both: {secret_hash: '%s', tables: ['*']}
        """
            .formatted(SecretHash.ofNewSecret("one").text(), SecretHash.ofNewSecret("two").text()));

    assertThat(post("pumps/1", "pump:one")).isEqualTo(200);
    assertThat(post("valves/1", "pump:one")).isEqualTo(403);
    assertThat(post("out/1", "pump:one")).isEqualTo(403);
    assertThat(post("pumps/1", "both:local")).isEqualTo(200);
    assertThat(site.cli("client", "list"))
        .containsPattern("pump .* config")
        .doesNotContainPattern("both .* config");
    new ClientsFile(site.gateway().store().config().location())
        .edit(
            clients ->
                clients.put(
                    "pump",
                    new Client(
                        "pump", SecretHash.ofNoSecret(), List.of("*"), List.of(), List.of())));
    LiveGateway.Run removal = site.launch("client", "remove", "pump");
    removal.exits(0);
    assertThat(removal.err().toString()).contains("whose secret is now good");
    site.gateway().store().clientList().load();
    assertThat(post("valves/1", "pump:one")).isEqualTo(403);

    pull(
        "routes: [{match: '#', table: main.iot.rest}]\nclients: {pump: {secret_hash: '%s', tables: ['*']}}"
            .formatted(SecretHash.ofNewSecret("three").text()));
    assertThat(post("pumps/1", "pump:one")).isEqualTo(401);
    assertThat(site.gateway().store().clientList().load()).isEqualTo(2);
    pull(GOOD);
    assertThat(site.gateway().store().clientList().load()).isOne();
  }

  @Test
  void theLastGoodFileServesAStartThatNoServerAnswersAndEveryCommand() throws Exception {
    String bad = pull("routes: oops");
    Semaphore answers = new Semaphore(0);
    server.instead = exchange -> answers.acquireUninterruptibly();
    try {
      site.restart();

      assertThat(tableOf("pumps/1")).isEqualTo(PUMPS);
      assertThat(site.cli("check")).contains("with the file " + goodId, "goes to " + PUMPS);
      Await.until("the refusal is known again", () -> bad.equals(fleet().publishedId()));
    } finally {
      server.instead = null;
      answers.release(100);
    }
    site.gateway().reload();
    assertThat(fleet().state()).isEqualTo(State.REFUSED);
    assertThat(server.downloads()).isOne();
    assertThat(Files.getPosixFilePermissions(stored("applied")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aLocalChangeThatTheFileDoesNotFitIsRefusedByAReloadButNotByAStart() throws Exception {
    String unrouted = "unrouted_table: main.iot.unrouted\n";
    Files.writeString(configFile, localConfig.replace("site: north", "place: north") + unrouted);

    assertThatThrownBy(site.gateway()::reload).hasMessageContaining("has no var 'site'");
    assertThat(tableOf("pumps/1")).isEqualTo(PUMPS);
    site.restart();

    Await.until("the stored file is refused", () -> fleet().state() == State.REFUSED);
    assertThat(fleet().appliedId()).isNull();
    assertThat(site.cli("check")).contains("The stored fleet file is not used");

    long before = accepted().get(PUMPS);
    assertThat(tableOf("pumps/1")).isEqualTo(TableStatus.NO_TABLE);
    assertThat(tableOf("main.iot.named")).isEqualTo(TableStatus.NO_TABLE);
    Files.writeString(configFile, localConfig + unrouted);
    site.gateway().reload();
    Await.until(
        "what waited for the file goes by it",
        () -> accepted().get(PUMPS) > before && accepted().containsKey("main.iot.named"));
  }

  @Test
  void aVarAndTheFileThatReadsItCanBeRenamedTogether() throws IOException {
    String id = pull(GOOD.replace("site", "place"));
    assertThat(fleet().state()).isEqualTo(State.REFUSED);
    Files.writeString(configFile, localConfig.replace("site: north", "place: south"));

    site.gateway().reload();

    assertThat(fleet().appliedId()).isEqualTo(id);
    assertThat(tableOf("pumps/1")).isEqualTo("main.south.pumps");
    pull(OTHER);
  }

  @Test
  void aPullComesByItselfAndIgnoresAnEditThatNobodyHasReloaded() throws IOException {
    Files.writeString(configFile, localConfig.replace("every: 1h", "every: 100ms"));
    site.gateway().reload();
    Files.writeString(configFile, "half an edit: [");

    String id = server.publish(OTHER);

    Await.until("the file is applied", () -> id.equals(fleet().appliedId()));
    assertThat(tableOf("own/1")).isEqualTo("main.iot.own");
    assertThat(server.downloads()).isOne();
  }

  @Test
  void aFileThatCannotBeStoredIsAppliedAndStoredLater() throws IOException {
    Path inTheWay = Files.createDirectories(stored("applied.new").resolve("in the way"));
    String id = pull(OTHER);

    assertThat(fleet().state()).isEqualTo(State.UNSAVED);
    assertThat(tableOf("pumps/1")).isEqualTo("main.iot.other");
    Files.delete(inTheWay);
    site.gateway().reload();
    assertThat(fleet().state()).isEqualTo(State.CURRENT);
    assertThat(site.cli("check")).contains("with the file " + id);
  }

  @Test
  void withoutAFleetConfigTheLocalFilesRunAloneAndGiveTheId() throws IOException {
    Files.writeString(configFile, localConfig.replace("fleet_config", "# fleet_config"));

    site.gateway().reload();

    assertThat(fleet()).isNull();
    assertThat(site.gateway().status().configId())
        .isEqualTo(new FleetFile(Files.readAllBytes(configFile)).id());
    assertThat(site.cli("check")).doesNotContain(PUMPS);
  }

  @Test
  void checkTriesAFileBeforeAndAfterItIsPublishedAndAppliesNothing() throws IOException {
    String draft = Files.writeString(directory.resolve("draft.yaml"), OTHER).toString();
    String id = server.publish(OTHER);

    assertThat(site.cli("check", "--fleet", draft)).contains("has the id " + id, "main.iot.other");
    assertThat(site.launch("check", "--connect").exits(0))
        .contains("valid here, and has the id " + id);
    Files.writeString(Path.of(draft), OTHER + "admin: {}");
    LiveGateway.Run refused = site.launch("check", "--fleet", draft);
    refused.exits(2);
    assertThat(refused.err().toString()).contains("draft.yaml:2: unknown key 'admin'");
    assertThat(site.cli("status")).contains("with the config " + goodId, goodId + " is in force");
  }

  private static String pull(String text) throws IOException {
    String id = server.publish(text);
    site.gateway().reload();
    return id;
  }

  private static FleetConfigStatus fleet() {
    return site.gateway().status().fleetConfig();
  }

  private static List<String> sources() {
    return site.gateway().status().sources().stream().map(SourceStatus::name).toList();
  }

  /** The table that takes a message. */
  private static String tableOf(String source) {
    Map<String, Long> before = accepted();
    assertThat(site.post(source, "{\"a\":1}")).isEqualTo(200);
    return accepted().entrySet().stream()
        .filter(table -> table.getValue() > before.getOrDefault(table.getKey(), 0L))
        .map(Map.Entry::getKey)
        .collect(Collectors.joining(","));
  }

  private static Map<String, Long> accepted() {
    return site.gateway().status().tables().stream()
        .collect(
            Collectors.toMap(TableStatus::table, table -> table.counts().accepted(), Math::max));
  }

  private static int post(String source, String login) {
    URI url = URI.create("http://" + site.address(Protocol.HTTP) + "/ingest/" + source);
    return LiveGateway.send(
            HttpRequest.newBuilder(url)
                .header("Authorization", "Bearer " + login)
                .POST(HttpRequest.BodyPublishers.ofString("{\"a\":1}")))
        .statusCode();
  }

  private static Path stored(String name) {
    return directory.resolve("data/fleet").resolve(name);
  }

  /** Changes a letter, so that the file is still valid YAML. */
  private static void damage(String name) throws IOException {
    Files.writeString(stored(name), Files.readString(stored(name)).replace("pumps/", "pumpz/"));
  }
}
