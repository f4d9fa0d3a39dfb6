package io.headwater.zerobus.delivery;

import static io.headwater.zerobus.delivery.DeliveryFixture.TABLE;
import static io.headwater.zerobus.delivery.DeliveryFixture.records;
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
class ZerobusForwarderTest {
  private DeliveryFixture delivery;
  private ZerobusStandIn standIn;

  @BeforeEach
  void open(Vertx vertx) {
    delivery = new DeliveryFixture(vertx);
    standIn = delivery.standIn;
  }

  @AfterEach
  void close() {
    delivery.close();
  }

  @ParameterizedTest
  @CsvSource({
    "batch_records: 100, window_batches: 5, 5, 30",
    "batch_size: 1KB, window_size: 20KB, 13, 91"
  })
  void fillsItsWindowAndNoMoreAndMovesTheCursorOnlyOnAcks(
      String batch, String window, int inFlight, int batches) throws Exception {
    delivery.send(TABLE, records(1000, 4000));
    standIn.holdAcks();
    delivery.forward(batch, window);
    Await.until("the window is full", () -> standIn.counts().batchesReceived() >= inFlight);
    assertThat(delivery.store.counts().delivered()).isZero();

    standIn.ackDelay(Duration.ofMillis(30));
    standIn.releaseAcks();
    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE)).isEqualTo(records(1000, 4000));
    assertThat(standIn.counts().mostUnacknowledged()).isEqualTo(inFlight);
    assertThat(standIn.counts().batchesReceived()).isEqualTo(batches);
  }

  @Test
  void aBatchWaitsForItsFlushPeriodUnlessItFills() throws Exception {
    delivery.forward("flush_period: 1h", "batch_records: 10");
    delivery.send(TABLE, records(0, 1));
    delivery.awaitDrained();
    for (int n = 1; n <= 10; n++) {
      delivery.send(TABLE, records(n, n + 1));
    }
    delivery.awaitDrained();
    assertThat(standIn.counts().batchesReceived()).isEqualTo(2);
  }

  @Test
  void opensAStreamOnDemandAndClosesItWhenIdle() throws Exception {
    delivery.forward("idle_timeout: 200ms");
    for (int round = 1; round <= 2; round++) {
      delivery.send(TABLE, records(round, round + 1));
      delivery.awaitDrained();
      Await.until("the stream is closed", () -> standIn.counts().streamsOpen() == 0);
      assertThat(standIn.counts().streamsOpened()).isEqualTo(round);
    }
  }

  @Test
  void tablesTakeTurnsAndABacklogDoesNotStarveTheOthers() throws Exception {
    standIn.ackDelay(Duration.ofMillis(100));
    delivery.send(TABLE, records(0, 100_000));
    delivery.forward("max_streams: 1", "batch_records: 10", "window_batches: 2");
    Await.until("the backlog has the stream", () -> standIn.counts().batchesReceived() > 0);
    List<String> others = List.of("main.iot.a", "main.iot.b", "main.iot.c");
    for (String table : others) {
      standIn.table(table, "n BIGINT");
      delivery.send(table, records(0, 5));
    }
    Await.until(
        "the others had their turns",
        () -> others.stream().allMatch(table -> delivery.rows(table).equals(records(0, 5))));
    int before = delivery.rows(TABLE).size();
    Await.until("the backlog goes on", () -> delivery.rows(TABLE).size() > before);

    assertThat(delivery.rows(TABLE)).doesNotHaveDuplicates();
    assertThat(standIn.counts().streamsOpened()).isEqualTo(5);
  }

  @Test
  void resendsFromTheCursorAfterEachFailure() throws Exception {
    standIn.failStreamsAfter(3, GrpcStatus.UNAVAILABLE, "try later");
    delivery.send(TABLE, records(0, 1000));
    delivery.forward("batch_records: 100", "window_batches: 2", "max_backoff: 50ms");
    delivery.awaitDrained();

    assertThat(delivery.rows(TABLE).stream().distinct()).isEqualTo(records(0, 1000));
    assertThat(standIn.counts().streamsOpened()).isGreaterThan(3);
    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(1000, 1000, 0, 0, 0));
  }

  @Test
  void aMissingTableHoldsItsOwnRecordsOnly() throws Exception {
    delivery.forward("max_streams: 1", "max_backoff: 100ms");
    delivery.send("main.iot.later", records(0, 3));
    Await.until(
        "it is held", () -> delivery.problem("main.iot.later") == DeliveryFailure.Problem.TABLE);
    delivery.send(TABLE, records(0, 3));
    Await.until("the other is delivered", () -> delivery.store.counts().delivered() == 3);

    standIn.table("main.iot.later", "n BIGINT");
    delivery.awaitDrained();
    assertThat(delivery.rows("main.iot.later")).isEqualTo(records(0, 3));
    assertThat(delivery.problem("main.iot.later")).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ack_timeout", "connect_timeout"})
  void givesUpOnSilenceAndTriesAgain(String timeout) throws Exception {
    if (timeout.equals("ack_timeout")) {
      standIn.goSilent();
    } else {
      standIn.hangOpens();
    }
    delivery.forward(timeout + ": 1s", "max_backoff: 100ms");
    delivery.send(TABLE, records(0, 3));
    Await.until("it times out", () -> delivery.problem(TABLE) == DeliveryFailure.Problem.TIMEOUT);
    standIn.heal();
    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE).stream().distinct()).isEqualTo(records(0, 3));
  }

  @Test
  void aCursorThatTheDiskRefusedIsSavedLater() throws Exception {
    standIn.holdAcks();
    delivery.send(TABLE, records(0, 3));
    delivery.forward();
    Await.until("the batch is sent", () -> standIn.counts().batchesReceived() == 1);
    delivery.store.gate().hold();
    standIn.releaseAcks();
    delivery.store.gate().awaitHeld();
    delivery.store.gate().fail();
    Await.until("the write fails", () -> !delivery.store.queue().isWritable());
    delivery.store.gate().release();

    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE)).isEqualTo(records(0, 3));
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
    delivery.send(TABLE, sent);
    delivery.forward("batch_records: 128");
    delivery.awaitDrained();

    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(2000, 1995, 0, 5, 0));
    assertThat(delivery.rows(TABLE).stream().distinct())
        .isEqualTo(sent.stream().filter(row -> !row.contains("F")).toList());
    assertThat(delivery.store.deadLetters())
        .extracting(letter -> new String(letter.payload(), UTF_8))
        .isEqualTo(bad.stream().map(sent::get).toList());
    assertThat(delivery.store.deadLetters())
        .allSatisfy(letter -> assertThat(letter.reason()).contains("4044"));
    assertThat(standIn.counts().streamsOpened()).isLessThanOrEqualTo(1 + 5 * (7 + 2));
  }

  @Test
  void aRowWithANewColumnIsJudgedOnANewStream() throws Exception {
    standIn.hideSchemas();
    delivery.forward();
    delivery.send(TABLE, records(0, 1));
    delivery.awaitDrained();
    standIn.table(TABLE, "n BIGINT, added STRING");
    delivery.send(TABLE, List.of("{\"added\":\"x\"}"));
    delivery.awaitDrained();
    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(2, 2, 0, 0, 0));
  }

  @Test
  void aRawRowThatOutgrowsTheDestinationsLimitIsADeadLetter() throws Exception {
    standIn.table(
        "main.iot.raw",
        "source STRING, device STRING, received_at TIMESTAMP, payload STRING, payload_base64"
            + " STRING");
    Ingest ingest =
        delivery.store.ingest(
            new Router(List.of(), new TableName("main.iot.raw")), Limits.DEFAULTS);
    Intake intake = ingest.begin(new Sender(Protocol.HTTP, "camera"));
    // Each quote takes two bytes in JSON, and zeros go as base64.
    intake.add(new Message("quotes", null, List.of(), "\"".repeat(5 * Sizes.MB).getBytes(UTF_8)));
    intake.add(new Message("zeros", null, List.of(), new byte[2 * Sizes.MB]));
    intake.commit().join();
    delivery.forward();
    delivery.awaitDrained();

    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(2, 1, 0, 1, 0));
    assertThat(delivery.store.deadLetters().get(0).reason())
        .contains("the destination takes at most");
  }
}
