package io.headwater.system.outage;

import static io.headwater.system.outage.ReadingsTable.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.zerobus.standin.TokenAnswer;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.grpc.common.GrpcStatus;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Each outage holds the records, is named in status, and ends with no new traffic. */
class OutageTest {
  private static final String[] IMPATIENT = {
    "max_backoff: 100ms", "ack_timeout: 700ms", "connect_timeout: 700ms"
  };

  private static ZerobusStandIn standIn;
  private static GatewayProcess gateway;
  private static int nextNumber;

  @BeforeAll
  static void start(@TempDir Path directory) throws IOException {
    standIn = ReadingsTable.standIn();
    gateway = ReadingsTable.gateway(directory, GatewayProcess.zerobus(standIn, IMPATIENT)).start();
  }

  @AfterAll
  static void stop() {
    gateway.close();
    standIn.close();
  }

  static Stream<Arguments> outages() {
    return Stream.of(
        outage(
            "wrong credentials",
            onNextOpen(() -> standIn.answerTokens(TokenAnswer.WRONG_CREDENTIALS)),
            "blocked credentials client_secret"),
        outage(
            "a missing table", onNextOpen(() -> standIn.dropTable(TABLE)), "blocked table Create"),
        outage(
            "a revoked grant",
            () -> standIn.failStreamsAfter(0, GrpcStatus.PERMISSION_DENIED, "No MODIFY."),
            "blocked table GRANT"),
        outage(
            "throttled tokens",
            onNextOpen(() -> standIn.answerTokens(TokenAnswer.THROTTLED)),
            "retrying throttled quota"),
        outage(
            "throttled streams",
            () -> standIn.failStreamsAfter(0, GrpcStatus.RESOURCE_EXHAUSTED, "Slow down"),
            "retrying throttled quota"),
        outage(
            "a captive portal",
            onNextOpen(() -> standIn.answerTokens(TokenAnswer.portal(200))),
            "retrying intercepted portal"),
        outage("a dead link", () -> standIn.down(), "retrying unreachable uplink"),
        outage("a silent stream", () -> standIn.goSilent(), "retrying timeout uplink"),
        outage(
            "a frozen connection",
            () -> {
              standIn.hangOpens();
              standIn.freezeConnections();
            },
            "retrying timeout uplink"),
        outage(
            "a rotation of every stream",
            () ->
                standIn.failStreamsAfter(
                    0, GrpcStatus.UNAVAILABLE, "Time is up. Error Code: 6002, Error State: 0."),
            "retrying rotated Nothing"));
  }

  @ParameterizedTest
  @MethodSource("outages")
  void holdsNamesAndDrains(Runnable begin, String health, String problem, String advice) {
    post(1);
    gateway.awaitDrained();
    begin.run();
    List<String> held = post(50);
    try {
      JsonNode status = ReadingsTable.awaitProblem(gateway, problem);

      assertThat(status.required("health").asText()).isEqualTo(health);
      assertThat(status.required("advice").asText()).contains(advice);
      assertThat(status.required("queued").asInt()).isEqualTo(held.size());
    } finally {
      standIn.table(TABLE, ReadingsTable.COLUMNS).heal();
    }
    gateway.awaitDrained();

    assertThat(ReadingsTable.rows(standIn)).containsSequence(held);
    assertThat(gateway.count("delivered")).isEqualTo(nextNumber);
    assertThat(gateway.status().at("/destinations/0/health").asText()).isEqualTo("ok");
  }

  @Test
  void aCertificateFromTheFuturePointsAtTheClock(@TempDir Path directory) throws IOException {
    try (ZerobusStandIn behind = ReadingsTable.standIn();
        TlsFront front = new TlsFront(directory, behind.endpoint());
        GatewayProcess stale =
            ReadingsTable.gateway(
                directory,
                GatewayProcess.zerobus(behind, "max_backoff: 100ms")
                    .replace(behind.endpoint() + "\n", front.url() + "\n"))) {
      stale.with(Map.of("SSL_CERT_FILE", front.trustedCertificates().toString())).start();
      List<String> held = ReadingsTable.post(stale, TABLE, ReadingsTable.numbered(0, 50));

      JsonNode status = ReadingsTable.awaitProblem(stale, "tls");
      assertThat(status.required("advice").asText()).contains("clock");
      assertThat(status.required("queued").asInt()).isEqualTo(held.size());
      front.showValidCertificate();
      stale.awaitDrained();

      assertThat(ReadingsTable.rows(behind)).isEqualTo(held);
    }
  }

  /** The last argument is the health, the problem and a word of the advice. */
  private static Arguments outage(String name, Runnable begin, String expected) {
    String[] words = expected.split(" ", -1);
    return argumentSet(name, begin, words[0], words[1], words[2]);
  }

  private static Runnable onNextOpen(Runnable fault) {
    return () -> {
      fault.run();
      standIn.failStreams(GrpcStatus.INTERNAL, "Failed");
    };
  }

  private static List<String> post(int count) {
    nextNumber += count;
    return ReadingsTable.post(
        gateway, TABLE, ReadingsTable.numbered(nextNumber - count, nextNumber));
  }
}
