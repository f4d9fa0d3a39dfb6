package io.headwater.core.ingest;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.auth.Clients;
import io.headwater.core.auth.Principal;
import io.headwater.core.auth.TableGrant;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.DeadLetter;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.SourcePattern;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.TestClients;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Permission is checked on the table that a record ends up in, however that was chosen. */
class PermissionsTest {
  private static final TableName OWN = new TableName("main.iot.readings");
  private static final TableName OTHER = new TableName("main.hr.pay");

  private final MemoryFixture fixture = new MemoryFixture();
  private final Clients clients = new Clients();

  @BeforeEach
  void listThePump() {
    clients.replaceAll(List.of(TestClients.client("pump", "main.iot.*")));
  }

  @ParameterizedTest
  @CsvSource({"main.hr.pay,", "main.iot.readings, main.hr.pay", "hr/1,", "unrouted,"})
  void aForbiddenTableIsRefusedAndNotEvenKept(String source, String named) {
    Ingest ingest =
        fixture.ingest(new Router(List.of(route("hr/#", OTHER)), OTHER), Limits.DEFAULTS);
    assertThat(kind(send(ingest, clients.grantsOf("pump"), source, named, "not even JSON")))
        .isEqualTo(Refusal.Kind.FORBIDDEN);
    assertThat(fixture.counts()).isEqualTo(RecordCounts.ZERO);
    assertThat(ingest.devices().all().get(0).lastRefusal().text())
        .isEqualTo("the client pump may not write main.hr.pay");
  }

  @Test
  void theGatewaysOwnListBindsAnonymousSendersToo() {
    Ingest ingest = fixture.ingest();
    ingest.applyConfig(new IngestPolicy(ingest.router(), new TableGrant(List.of("main.iot.*"))));
    assertThat(kind(send(ingest, Principal.ANONYMOUS, OTHER.name(), null, "{}")))
        .isEqualTo(Refusal.Kind.FORBIDDEN);
    assertThat(send(ingest, Principal.ANONYMOUS, OWN.name(), null, "{}"))
        .isEqualTo(new Verdict.Accepted(1));
  }

  @Test
  void aClientCannotPassForAnotherDevice() throws IOException {
    Ingest ingest =
        fixture.ingest(new Router(List.of(route("tele/{device}", OWN)), null), Limits.DEFAULTS);
    for (String source : List.of(OWN.name(), "tele/pump", "tele/boiler")) {
      send(ingest, clients.grantsOf("pump"), source, null, "{}");
    }
    fixture.restart();
    assertThat(fixture.records(OWN.name()))
        .extracting(record -> record.envelope().sender())
        .containsExactly(
            new Sender(Protocol.MQTT, "pump", "pump"),
            new Sender(Protocol.MQTT, "pump", "pump"),
            new Sender(Protocol.MQTT, "pump/boiler", "pump"));
  }

  @Test
  void aReplayTakesADeadLetterOnlyWhereItsClientMayWrite() throws Refusal {
    send(fixture.ingest(), clients.grantsOf("pump"), "later/1", null, "{}");
    DeadLetter letter = fixture.deadLetters().get(0);
    assertThatThrownBy(() -> rerouter(OTHER).reroute(letter)).hasMessageContaining("may not write");
    assertThat(rerouter(OWN).reroute(letter).records()).hasSize(1);
    clients.replaceAll(List.of());
    assertThatThrownBy(() -> rerouter(OWN).reroute(letter)).hasMessageContaining("no longer");
  }

  private Rerouter rerouter(TableName table) {
    return new Rerouter(
        fixture.ingest(new Router(List.of(route("later/#", table)), null), Limits.DEFAULTS),
        clients::grantsOf);
  }

  private static Route route(String match, TableName table) {
    return new Route(new SourcePattern(match), table, JsonFormat.JSON);
  }

  private static Refusal.Kind kind(Verdict verdict) {
    return ((Verdict.Refused) verdict).why().kind();
  }

  private static Verdict send(
      Ingest ingest, Principal principal, String source, String named, String payload) {
    Intake intake = ingest.begin(new Sender(Protocol.MQTT, "claimed-id"), principal);
    Verdict verdict = intake.add(new Message(source, named, List.of(), payload.getBytes(UTF_8)));
    intake.commit().join();
    return verdict;
  }
}
