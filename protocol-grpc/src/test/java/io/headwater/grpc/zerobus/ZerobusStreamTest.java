package io.headwater.grpc.zerobus;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.grpc.zerobus.RawCall.batch;
import static io.headwater.grpc.zerobus.RawCall.create;
import static io.headwater.grpc.zerobus.RawCall.record;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.DeviceSummary;
import io.headwater.storage.QueueFixture;
import io.vertx.core.Future;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The stream's rules, message by message. */
@Tag("slow")
class ZerobusStreamTest {
  @TempDir Path directory;
  private ZerobusGateway gateway;

  @BeforeEach
  void open() throws IOException {
    gateway =
        new ZerobusGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            TestLimits.of(1000, Sizes.MB, 8, Sizes.MB, 9, TestGateway.TIMEOUT),
            null);
  }

  @AfterEach
  void close() throws IOException {
    gateway.close();
  }

  @Test
  void acksWaitForTheSyncAndKeepTheirOrder() {
    RawCall call = new RawCall(gateway).open();
    gateway.store().gate().hold();
    call.send(record(0, "{\"n\":0}"));
    gateway.store().gate().awaitHeld();
    call.send(batch(1));
    call.request.end();
    await().during(Duration.ofMillis(200)).until(() -> call.replies.equals(List.of("open")));

    gateway.store().gate().release();
    assertThat(call.status()).isEqualTo("0 ");
    assertThat(call.replies).containsExactly("open", "ack 0", "ack 1");
  }

  @Test
  void aFailedSyncGivesNoAck() {
    RawCall call = new RawCall(gateway).open();
    gateway.store().gate().fail();
    assertThat(call.send(record(0, "{}")).status()).startsWith("14 ");
    assertThat(call.replies).containsExactly("open");
  }

  @Test
  void aFullQueueIsRetriableAndSaysWhen() throws IOException {
    gateway.store().fill();
    RawCall call = new RawCall(gateway).open().send(record(0, "{}"));

    assertThat(call.status()).startsWith("8 ");
    ProtoView detail =
        new ProtoView(
                Base64.getDecoder().decode(call.trailers.join().get("grpc-status-details-bin")))
            .message(3);
    assertThat(detail.value(1).text()).endsWith("google.rpc.RetryInfo");
    assertThat(detail.message(2).message(1).varint(1)).isEqualTo(1);
  }

  static Stream<Arguments> bad() {
    return Stream.of(
        Arguments.of(batch(1, "{}", "{\"a\":}"), "3 offset 1"),
        Arguments.of(batch(1, "{\"a\":", "1}"), "3 offset 1: record 0: a record must be one"),
        Arguments.of(batch(1, "{}", "{}{}"), "3 offset 1: record 1: a record must be one"),
        Arguments.of(record(1, "[{}]"), "3 offset 1: a record must be one"),
        Arguments.of(record(1, ""), "3 offset 1: a record must be one"),
        Arguments.of(record(1, "{\"a\":" + "[".repeat(9) + "]".repeat(9) + "}"), "3 offset 1"),
        Arguments.of(batch(1, "{}", "{\"a\":\"" + "x".repeat(1000) + "\"}"), "11 offset 1"),
        Arguments.of(record(0, "{}"), "3 the offset is 0, and 1 was next"),
        Arguments.of(record(2, "{}"), "3 the offset is 2, and 1 was next"),
        Arguments.of(create(TABLE, 2), "3 a stream is one request"),
        Arguments.of(
            new ProtoWriter().message(2, new ProtoWriter().varint(1, 1).text(2, "")),
            "3 offset 1: the stream was opened for JSON"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("bad")
  void aBadMessageEndsTheStreamAfterTheAcksBeforeIt(ProtoWriter bad, String status) {
    String good = "{\"a\":\"}\\\"{\\\\\"}";
    RawCall call =
        new RawCall(gateway).send(create(TABLE, 2), record(0, good), bad, record(2, "{}"));

    assertThat(call.status()).startsWith(status);
    assertThat(call.replies).containsExactly("open", "ack 0");
    assertThat(gateway.store().payloads(TABLE)).containsExactly(good);
    assertThat(gateway.ingest().refusals().get(RefusalCounts.Outcome.REFUSED)).isEqualTo(1);
    assertThat(gateway.ingest().devices().all())
        .singleElement()
        .extracting(DeviceSummary::refused)
        .isEqualTo(1L);
  }

  @ParameterizedTest
  @CsvSource({
    "main.hr.pay, 2, 7 the client pump may not write",
    "readings, 2, 3 the table name",
    "main.iot.t, 1, 3 a protobuf stream needs a descriptor",
    "main.iot.t, 3, 3 the record type is 3"
  })
  void aStreamThatCannotWorkIsRefusedAtOnce(String table, int type, String status) {
    RawCall call = new RawCall(gateway).send(create(table, type));
    assertThat(call.status()).startsWith(status);
    assertThat(call.replies).isEmpty();
  }

  @Test
  void theHeaderMustNameTheSameTable() {
    RawCall call = new RawCall(gateway, "x-databricks-zerobus-table-name", "main.iot.other");
    assertThat(call.send(create(TABLE, 2)).status()).startsWith("3 the stream is for");
  }

  @Test
  void flightsOtherMethodsAreRefusedByName() {
    var client = gateway.vertx().createHttpClient(RawCall.options());
    assertThat(new RawCall(gateway, client, "/arrow.flight.protocol.FlightService/DoGet").status())
        .startsWith("12 of Arrow Flight, the gateway serves only DoPut");
  }

  @Test
  void theDescriptorsOfOpenStreamsAreBounded() {
    byte[] descriptor =
        new ProtoWriter()
            .message(2, new ProtoWriter().text(1, "n").varint(3, 1).varint(5, 3))
            .text(10, "x".repeat(250_000))
            .toByteArray();
    ProtoWriter create =
        new ProtoWriter().message(1, new ProtoWriter().text(1, TABLE).bytes(3, descriptor));
    var client = gateway.vertx().createHttpClient(RawCall.options());
    RawCall last = null;
    for (int i = 0; i < ZerobusService.MAX_OPEN_SCHEMA_BYTES / descriptor.length; i++) {
      last = new RawCall(gateway, client, RawCall.METHOD).send(create);
      last.awaitReply("open");
    }
    assertThat(new RawCall(gateway).send(create).status())
        .startsWith("8 too many protobuf streams");

    last.request.end();
    assertThat(last.status()).isEqualTo("0 ");
    new RawCall(gateway).send(create).awaitReply("open");
  }

  @Test
  void aStopSignalsAndAcksWhatIsInFlight() {
    RawCall call = new RawCall(gateway).open();
    gateway.store().gate().hold();
    call.send(record(0, "{}"));
    gateway.store().gate().awaitHeld();

    Future<Void> stopped = gateway.stop();
    call.awaitReply("close");
    gateway.store().gate().release();

    assertThat(call.status()).isEqualTo("14 the gateway is shutting down");
    assertThat(call.replies).containsExactly("open", "close", "ack 0");
    stopped.await();
    TestGateway.eventually().until(() -> gateway.openConnections() == 0);
  }
}
