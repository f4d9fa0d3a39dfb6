package io.headwater.zerobus.delivery;

import static io.headwater.zerobus.delivery.Pipeline.TABLE;
import static io.headwater.zerobus.delivery.Pipeline.records;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.route.Router;
import io.headwater.core.testing.Await;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.Vertx;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Batches, windows, turns and retries, from the queue through the SDK to the stand-in. */
@Tag("slow")
@ExtendWith(VertxExtension.class)
class ForwarderTest {
  private Pipeline pipeline;
  private ZerobusStandIn standIn;

  @BeforeEach
  void open(Vertx vertx) {
    pipeline = new Pipeline(vertx);
    standIn = pipeline.standIn;
  }

  @AfterEach
  void close() {
    pipeline.close();
  }

  @ParameterizedTest
  @CsvSource({
    "batch_records: 100, window_batches: 5, 5, 30",
    "batch_size: 1KB, window_size: 20KB, 13, 91"
  })
  void fillsItsWindowAndNoMoreAndMovesTheCursorOnlyOnAcks(
      String batch, String window, int inFlight, int batches) throws Exception {
    pipeline.send(TABLE, records(1000, 4000));
    standIn.holdAcks();
    pipeline.forward(batch, window);
    Await.until("the window is full", () -> standIn.counts().batchesReceived() >= inFlight);
    assertThat(pipeline.fixture.counts().delivered()).isZero();

    standIn.ackDelay(Duration.ofMillis(30));
    standIn.releaseAcks();
    pipeline.awaitDrained();
    assertThat(pipeline.rows(TABLE)).isEqualTo(records(1000, 4000));
    assertThat(standIn.counts().mostUnacknowledged()).isEqualTo(inFlight);
    assertThat(standIn.counts().batchesReceived()).isEqualTo(batches);
  }

  @Test
  void aBatchWaitsForItsFlushPeriodUnlessItFills() throws Exception {
    pipeline.forward("flush_period: 1h", "batch_records: 10");
    pipeline.send(TABLE, records(0, 1));
    pipeline.awaitDrained();
    for (int n = 1; n <= 10; n++) {
      pipeline.send(TABLE, records(n, n + 1));
    }
    pipeline.awaitDrained();
    assertThat(standIn.counts().batchesReceived()).isEqualTo(2);
  }

  @Test
  void opensAStreamOnDemandAndClosesItWhenIdle() throws Exception {
    pipeline.forward("idle_timeout: 200ms");
    for (int round = 1; round <= 2; round++) {
      pipeline.send(TABLE, records(round, round + 1));
      pipeline.awaitDrained();
      Await.until("the stream is closed", () -> standIn.counts().streamsOpen() == 0);
      assertThat(standIn.counts().streamsOpened()).isEqualTo(round);
    }
  }

  @Test
  void tablesTakeTurnsAndABacklogDoesNotStarveTheOthers() throws Exception {
    standIn.ackDelay(Duration.ofMillis(100));
    pipeline.send(TABLE, records(0, 100_000));
    pipeline.forward("max_streams: 1", "batch_records: 10", "window_batches: 2");
    Await.until("the backlog has the stream", () -> standIn.counts().batchesReceived() > 0);
    List<String> others = List.of("main.iot.a", "main.iot.b", "main.iot.c");
    for (String table : others) {
      standIn.table(table, "n BIGINT");
      pipeline.send(table, records(0, 5));
    }
    Await.until(
        "the others had their turns",
        () -> others.stream().allMatch(table -> pipeline.rows(table).equals(records(0, 5))));
    int before = pipeline.rows(TABLE).size();
    Await.until("the backlog goes on", () -> pipeline.rows(TABLE).size() > before);

    assertThat(pipeline.rows(TABLE)).doesNotHaveDuplicates();
    assertThat(standIn.counts().streamsOpened()).isEqualTo(5);
  }

  @Test
  void resendsFromTheCursorAfterEachFailure() throws Exception {
    standIn.failStreamsAfter(3, GrpcStatus.UNAVAILABLE, "try later");
    pipeline.send(TABLE, records(0, 1000));
    pipeline.forward("batch_records: 100", "window_batches: 2", "max_backoff: 50ms");
    pipeline.awaitDrained();

    assertThat(pipeline.rows(TABLE).stream().distinct()).isEqualTo(records(0, 1000));
    assertThat(standIn.counts().streamsOpened()).isGreaterThan(3);
    assertThat(pipeline.fixture.counts()).isEqualTo(new RecordCounts(1000, 1000, 0, 0, 0));
  }

  @Test
  void aMissingTableHoldsItsOwnRecordsOnly() throws Exception {
    pipeline.forward("max_streams: 1", "max_backoff: 100ms");
    pipeline.send("main.iot.later", records(0, 3));
    Await.until(
        "it is held", () -> pipeline.problem("main.iot.later") == DeliveryFailure.Problem.TABLE);
    pipeline.send(TABLE, records(0, 3));
    Await.until("the other is delivered", () -> pipeline.fixture.counts().delivered() == 3);

    standIn.table("main.iot.later", "n BIGINT");
    pipeline.awaitDrained();
    assertThat(pipeline.rows("main.iot.later")).isEqualTo(records(0, 3));
    assertThat(pipeline.problem("main.iot.later")).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ack_timeout", "connect_timeout"})
  void givesUpOnSilenceAndTriesAgain(String timeout) throws Exception {
    if (timeout.equals("ack_timeout")) {
      standIn.goSilent();
    } else {
      standIn.hangOpens();
    }
    pipeline.forward(timeout + ": 1s", "max_backoff: 100ms");
    pipeline.send(TABLE, records(0, 3));
    Await.until("it times out", () -> pipeline.problem(TABLE) == DeliveryFailure.Problem.TIMEOUT);
    standIn.heal();
    pipeline.awaitDrained();
    assertThat(pipeline.rows(TABLE).stream().distinct()).isEqualTo(records(0, 3));
  }

  @Test
  void aCursorThatTheDiskRefusedIsSavedLater() throws Exception {
    standIn.holdAcks();
    pipeline.send(TABLE, records(0, 3));
    pipeline.forward();
    Await.until("the batch is sent", () -> standIn.counts().batchesReceived() == 1);
    pipeline.fixture.gate().hold();
    standIn.releaseAcks();
    pipeline.fixture.gate().awaitHeld();
    pipeline.fixture.gate().fail();
    Await.until("the write fails", () -> !pipeline.fixture.queue().isWritable());
    pipeline.fixture.gate().release();

    pipeline.awaitDrained();
    assertThat(pipeline.rows(TABLE)).isEqualTo(records(0, 3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void badRowsBecomeDeadLettersAndAllOthersArriveInOrder(boolean storesUnacknowledged)
      throws Exception {
    standIn.hideSchemas();
    standIn.storeUnacknowledged(storesUnacknowledged);
    standIn.ackDelay(Duration.ofMillis(10));
    List<String> sent = new ArrayList<>(records(0, 2000));
    List<Integer> bad = List.of(317, 318, 900, 1500, 1999);
    bad.forEach(n -> sent.set(n, "{\"n\":\"" + n + "F\"}"));
    pipeline.send(TABLE, sent);
    pipeline.forward("batch_records: 128");
    pipeline.awaitDrained();

    assertThat(pipeline.fixture.counts()).isEqualTo(new RecordCounts(2000, 1995, 0, 5, 0));
    assertThat(pipeline.rows(TABLE).stream().distinct())
        .isEqualTo(sent.stream().filter(row -> !row.contains("F")).toList());
    assertThat(pipeline.fixture.deadLetters())
        .extracting(letter -> new String(letter.payload(), UTF_8))
        .isEqualTo(bad.stream().map(sent::get).toList());
    assertThat(pipeline.fixture.deadLetters())
        .allSatisfy(letter -> assertThat(letter.reason()).contains("4044"));
    assertThat(standIn.counts().streamsOpened()).isLessThanOrEqualTo(1 + 5 * (7 + 2));
  }

  @Test
  void aRowWithANewColumnIsJudgedOnANewStream() throws Exception {
    standIn.hideSchemas();
    pipeline.forward();
    pipeline.send(TABLE, records(0, 1));
    pipeline.awaitDrained();
    standIn.table(TABLE, "n BIGINT, added STRING");
    pipeline.send(TABLE, List.of("{\"added\":\"x\"}"));
    pipeline.awaitDrained();
    assertThat(pipeline.fixture.counts()).isEqualTo(new RecordCounts(2, 2, 0, 0, 0));
  }

  @Test
  void aRawRowThatOutgrowsTheDestinationsLimitIsADeadLetter() throws Exception {
    standIn.table(
        "main.iot.raw",
        "source STRING, device STRING, received_at TIMESTAMP, payload STRING, payload_base64"
            + " STRING");
    Ingest ingest =
        pipeline.fixture.ingest(
            new Router(List.of(), new TableName("main.iot.raw")), Limits.DEFAULTS);
    Intake intake = ingest.begin(new Sender(Protocol.HTTP, "camera"));
    // Each quote takes two bytes in JSON, and zeros go as base64.
    intake.add(new Message("quotes", null, List.of(), "\"".repeat(5 * Sizes.MB).getBytes(UTF_8)));
    intake.add(new Message("zeros", null, List.of(), new byte[2 * Sizes.MB]));
    intake.commit().join();
    pipeline.forward();
    pipeline.awaitDrained();

    assertThat(pipeline.fixture.counts()).isEqualTo(new RecordCounts(2, 1, 0, 1, 0));
    assertThat(pipeline.fixture.deadLetters().get(0).reason())
        .contains("the destination takes at most");
  }
}
