package io.headwater.zerobus.delivery;

import static io.headwater.zerobus.delivery.Pipeline.TABLE;
import static io.headwater.zerobus.delivery.Pipeline.records;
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

  private Pipeline pipeline;
  private ZerobusStandIn standIn;

  @BeforeEach
  void open(Vertx vertx) {
    pipeline = new Pipeline(vertx);
    standIn = pipeline.standIn;
    standIn.hideSchemas();
    standIn.rejectRowsWith(WORDS);
  }

  @AfterEach
  void close() {
    pipeline.close();
  }

  @ParameterizedTest
  @CsvSource({"0, 1", "117, 118", "199, 200", "0, 3", "50, 120"})
  void badRowsBecomeDeadLettersAndTheOthersArriveOnce(int from, int to) throws Exception {
    List<String> sent = new ArrayList<>(records(0, 200));
    sent.subList(from, to).replaceAll(good -> BAD);
    pipeline.send(TABLE, sent);
    pipeline.forward("max_backoff: 20ms");
    pipeline.awaitDrained();

    assertThat(pipeline.rows(TABLE))
        .containsExactlyInAnyOrderElementsOf(
            sent.stream().filter(row -> !row.equals(BAD)).toList());
    assertThat(pipeline.fixture.deadLetters())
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
    pipeline.send(TABLE, sent);

    pipeline.forward("max_backoff: 20ms");
    pipeline.awaitDrained();

    assertThat(pipeline.rows(TABLE)).containsExactlyInAnyOrderElementsOf(records(200, 220));
    assertThat(standIn.counts().streamsOpened()).isLessThan(250);
  }

  @ParameterizedTest
  @ValueSource(strings = {"strict", "live_first"})
  void aLoneRowIsHeldUntilANeighbourIsAccepted(String order) throws Exception {
    pipeline.forward("max_backoff: 20ms", "drain_order: " + order);
    pipeline.send(TABLE, List.of(BAD));
    Await.until("it is held", () -> pipeline.problem(TABLE) == DeliveryFailure.Problem.OTHER);
    assertThat(pipeline.fixture.counts()).isEqualTo(new RecordCounts(1, 0, 1, 0, 0));

    pipeline.send(TABLE, records(0, 1));
    pipeline.awaitDrained();
    assertThat(pipeline.fixture.counts()).isEqualTo(new RecordCounts(2, 1, 0, 1, 0));
    assertThat(pipeline.problem(TABLE)).isNull();
  }

  @Test
  void aFaultThatRejectsEveryRowMakesNoDeadLetter() throws Exception {
    pipeline.forward("max_backoff: 20ms");
    pipeline.send(TABLE, records(0, 5));
    pipeline.awaitDrained();

    standIn.failStreamsAfter(0, GrpcStatus.INVALID_ARGUMENT, WORDS);
    pipeline.send(TABLE, records(5, 15));
    Await.until(
        "every row has been tried",
        () -> standIn.counts().streamsOpened() > 40 || pipeline.fixture.counts().queued() == 0);
    assertThat(pipeline.fixture.counts()).isEqualTo(new RecordCounts(15, 5, 10, 0, 0));
    assertThat(pipeline.problem(TABLE)).isEqualTo(DeliveryFailure.Problem.OTHER);

    standIn.heal();
    pipeline.awaitDrained();
    assertThat(pipeline.rows(TABLE)).containsExactlyInAnyOrderElementsOf(records(0, 15));
  }

  @Test
  void aFaultThatEndsEveryStreamAfterOneBatchMakesNoDeadLetter() throws Exception {
    standIn.failStreamsAfter(1, GrpcStatus.INVALID_ARGUMENT, WORDS);
    pipeline.send(TABLE, records(0, 12));
    pipeline.forward("max_backoff: 20ms", "batch_records: 2", "window_batches: 1");
    pipeline.awaitDrained();

    assertThat(pipeline.rows(TABLE)).isEqualTo(records(0, 12));
  }
}
