package io.headwater.app.run;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.app.access.ClientsFile;
import io.headwater.app.api.AdminApi;
import io.headwater.app.config.Config;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.backlog.DeadLetterOperations;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.Verdict;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a whole gateway does with stored things that it cannot use. */
@Tag("slow")
class StoredInputTest {
  private static final TableName TABLE = new TableName("main.iot.rows");
  private static final String CSV_ROUTE =
      "routes: [{match: in, table: main.iot.rows, format: csv}]\n";

  @TempDir Path directory;

  private OfflineConfig site;

  @BeforeEach
  void open() throws IOException {
    site = new OfflineConfig(directory);
  }

  @AfterEach
  void close() throws IOException {
    site.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "routes-retired/gone",
        "routes/gone",
        "sparkplug/node/device",
        "clock/no-boot-id",
        "schemas.main/main.iot.rows",
        "healed.main/routes",
        "no-room/main",
        "dead-letter-table/main",
        "http/0",
        "kafka-producers/client/producer"
      })
  void sideStateThatCannotBeReadDoesNotStopAStart(String entry) throws Exception {
    Config config =
        configure(
            "dead_letter_table: main.iot.letters\n"
                + "routes: [{match: 'spBv1.0/#', table: a.b.c, format: sparkplug}]\n");
    String[] namespaceAndKey = entry.split("/", 2);
    OpenStore store = OpenStore.open(config);
    store
        .queue()
        .write(
            List.of(new Change.SetState(namespaceAndKey[0], namespaceAndKey[1], new byte[] {-1})))
        .join();
    store.queue().close();

    try (Gateway gateway = Gateway.start(config, AdminApi::routes)) {
      assertThat(gateway.isReady()).isTrue();
    }
  }

  @Test
  void aLetterTooLargeForTheQuotaWaitsWhileOthersHealAndHealsOnceItIsRaised() throws Exception {
    String small = "queue: {max_size: 4MB}\n";
    try (Gateway gateway = Gateway.start(configure(small), AdminApi::routes)) {
      send(gateway, "c".repeat(50) + "\n" + "1\n".repeat(100_000));
      send(gateway, "n\n1\n");
      configure(small + CSV_ROUTE);
      gateway.reload();

      await().until(() -> !gateway.store().queue().state("no-room").isEmpty());
      assertThat(queued(gateway)).isEqualTo(1);
      // Or the next start would see new routes, and try every letter for that reason.
      await().until(() -> gateway.store().rules().fingerprint().equals(triedRoutes(gateway)));
    }
    try (Gateway gateway = Gateway.start(configure(CSV_ROUTE), AdminApi::routes)) {
      await().until(() -> queued(gateway) == 100_001);
    }
  }

  @Test
  void aHealingPassThatTakesLongHoldsUpNoOtherTask() throws Exception {
    Config config = configure("");
    try (Gateway gateway = Gateway.start(config, AdminApi::routes)) {
      // A pass takes this lock for each page.
      synchronized (gateway.store().deadLetters()) {
        configure(CSV_ROUTE);
        gateway.reload();
        await().until(StoredInputTest::isAPassUnderWay);

        Client pump =
            new Client("pump", SecretHash.ofNewSecret("s"), List.of("*"), List.of("#"), List.of());
        new ClientsFile(config.location()).edit(clients -> clients.put("pump", pump));

        await().until(() -> gateway.store().clientList().clients().grantsOf("pump") != null);
      }
    }
  }

  private static boolean isAPassUnderWay() {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Stream::of)
        .anyMatch(frame -> frame.getClassName().equals(DeadLetterOperations.class.getName()));
  }

  private static String triedRoutes(Gateway gateway) throws IOException {
    return new String(
        gateway.store().queue().state("healed.main").getOrDefault("routes", new byte[0]), UTF_8);
  }

  private static long queued(Gateway gateway) {
    return gateway.store().queue().progress("main", TABLE).counts().queued();
  }

  private static void send(Gateway gateway, String payload) {
    Intake intake = gateway.store().ingest().begin(new Sender(Protocol.MQTT, "device"));
    assertThat(intake.add(new Message("in", null, List.of(), payload.getBytes(UTF_8))))
        .isInstanceOf(Verdict.DeadLettered.class);
    intake.commit().join();
  }

  private Config configure(String more) throws Exception {
    return site.configure("secret", more);
  }
}
