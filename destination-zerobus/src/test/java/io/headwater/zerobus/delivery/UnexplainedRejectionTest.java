package io.headwater.zerobus.delivery;

import static io.headwater.zerobus.delivery.DeliveryFixture.TABLE;
import static io.headwater.zerobus.delivery.DeliveryFixture.records;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.testing.Await;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.Vertx;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.junit5.VertxExtension;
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

/** Zerobus ends a stream with INVALID_ARGUMENT, in words that Headwater does not know. */
@Tag("slow")
@ExtendWith(VertxExtension.class)
class UnexplainedRejectionTest {
  private static final String WORDS = "The request was not understood";
  private static final String BAD = "{\"n\":\"72F\"}";

  private DeliveryFixture delivery;
  private ZerobusStandIn standIn;

  @BeforeEach
  void open(Vertx vertx) {
    delivery = new DeliveryFixture(vertx);
    standIn = delivery.standIn;
    standIn.hideSchemas();
    standIn.rejectRowsWith(WORDS);
  }

  @AfterEach
  void close() {
    delivery.close();
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "117, 118", "199, 200", "0, 3", "50, 120"})
  void badRowsBecomeDeadLettersAndTheOthersArriveOnce(int from, int to) throws Exception {
    List<String> sent = new ArrayList<>(records(0, 200));
    sent.subList(from, to).replaceAll(good -> BAD);
    delivery.send(TABLE, sent);
    delivery.forward("max_backoff: 20ms");
    delivery.awaitDrained();

    assertThat(delivery.rows(TABLE))
        .containsExactlyInAnyOrderElementsOf(
            sent.stream().filter(row -> !row.equals(BAD)).toList());
    assertThat(delivery.store.deadLetters())
        .hasSize(to - from)
        .allSatisfy(
            letter -> {
              assertThat(new String(letter.payload(), UTF_8)).isEqualTo(BAD);
              assertThat(letter.reason()).isEqualTo(WORDS);
            });
    assertThat(standIn.counts().streamsOpened()).isLessThan(25 + to - from);
  }

  @Test
  void aLongRunOfBadRowsIsPassedWithNoNewRecord() throws Exception {
    List<String> sent = new ArrayList<>(records(0, 220));
    sent.subList(0, 200).replaceAll(good -> BAD);
    delivery.send(TABLE, sent);

    delivery.forward("max_backoff: 20ms");
    delivery.awaitDrained();

    assertThat(delivery.rows(TABLE)).containsExactlyInAnyOrderElementsOf(records(200, 220));
    assertThat(standIn.counts().streamsOpened()).isLessThan(250);
  }

  @ParameterizedTest
  @ValueSource(strings = {"strict", "live_first"})
  void aLoneRowIsHeldUntilANeighbourIsAccepted(String order) throws Exception {
    delivery.forward("max_backoff: 20ms", "drain_order: " + order);
    delivery.send(TABLE, List.of(BAD));
    Await.until("it is held", () -> delivery.problem(TABLE) == DeliveryFailure.Problem.OTHER);
    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(1, 0, 1, 0, 0));

    delivery.send(TABLE, records(0, 1));
    delivery.awaitDrained();
    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(2, 1, 0, 1, 0));
    assertThat(delivery.problem(TABLE)).isNull();
  }

  @Test
  void aFaultThatRejectsEveryRowMakesNoDeadLetter() throws Exception {
    delivery.forward("max_backoff: 20ms");
    delivery.send(TABLE, records(0, 5));
    delivery.awaitDrained();

    standIn.failStreamsAfter(0, GrpcStatus.INVALID_ARGUMENT, WORDS);
    delivery.send(TABLE, records(5, 15));
    Await.until(
        "every row has been tried",
        () -> standIn.counts().streamsOpened() > 40 || delivery.store.counts().queued() == 0);
    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(15, 5, 10, 0, 0));
    assertThat(delivery.problem(TABLE)).isEqualTo(DeliveryFailure.Problem.OTHER);

    standIn.heal();
    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE)).containsExactlyInAnyOrderElementsOf(records(0, 15));
  }

  @Test
  void aFaultThatEndsEveryStreamAfterOneBatchMakesNoDeadLetter() throws Exception {
    standIn.failStreamsAfter(1, GrpcStatus.INVALID_ARGUMENT, WORDS);
    delivery.send(TABLE, records(0, 12));
    delivery.forward("max_backoff: 20ms", "batch_records: 2", "window_batches: 1");
    delivery.awaitDrained();

    assertThat(delivery.rows(TABLE)).isEqualTo(records(0, 12));
  }
}
