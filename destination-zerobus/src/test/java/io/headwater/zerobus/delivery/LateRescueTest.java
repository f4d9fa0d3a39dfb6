package io.headwater.zerobus.delivery;

import static io.headwater.zerobus.delivery.DeliveryFixture.TABLE;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.backlog.DeadLetterRetrier;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A rescue column whose tag shows at once, and acts minutes later. */
@Tag("slow")
@ExtendWith(VertxExtension.class)
class LateRescueTest {
  private static final int LETTERS = 200;

  private DeliveryFixture delivery;
  private ZerobusStandIn standIn;
  private DeadLetterRetrier retrier;
  private Duration now = Duration.ZERO;

  @BeforeEach
  void makeDeadLetters(Vertx vertx) throws Exception {
    delivery = new DeliveryFixture(vertx);
    standIn = delivery.standIn;
    delivery.forward("flush_period: 0ms");
    delivery.send(TABLE, List.of("{\"added\":1}"));
    delivery.send(TABLE, Collections.nCopies(LETTERS, "{\"odd\":1}"));
    delivery.awaitDrained();
    retrier = delivery.retrier();
    retryFor(Duration.ofMinutes(1));
  }

  @AfterEach
  void close() {
    delivery.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void deadLettersAreDeliveredOnceTheTagActsAndCostFewStreamsUntilThen(boolean restarts)
      throws Exception {
    standIn.ignoreRescueTags();
    tag();
    retryFor(Duration.ofMinutes(5));
    assertThat(standIn.counts().streamsOpened()).isLessThan(30);
    assertThat(delivery.rows(TABLE)).containsExactly("{\"added\":1}");

    if (restarts) {
      retrier = delivery.retrier();
    }
    standIn.heal();
    retryFor(Duration.ofMinutes(2));
    assertThat(delivery.store.counts())
        .isEqualTo(new RecordCounts(LETTERS + 1, LETTERS + 1, 0, 0, 0));
    assertThat(standIn.counts().streamsOpened()).isLessThan(35);
  }

  @Test
  void deadLettersAreDeliveredAtOnceIfTheTagActsAtOnce() throws Exception {
    tag();
    retryFor(Duration.ofSeconds(30));
    assertThat(delivery.store.deadLetters()).isEmpty();
  }

  @Test
  void theRetriesEndAndARestartDoesNotRenewThem() throws Exception {
    standIn.ignoreRescueTags();
    tag();
    retryFor(Duration.ofMinutes(16));
    long batches = standIn.counts().batchesReceived();

    retrier = delivery.retrier();
    retryFor(Duration.ofMinutes(16));
    assertThat(standIn.counts().batchesReceived()).isEqualTo(batches);
    assertThat(delivery.store.deadLetters()).hasSize(LETTERS);
  }

  private void tag() {
    standIn.table(TABLE, "n BIGINT, added BIGINT, rest VARIANT RESCUE");
    delivery.forwarder.schemas().refresh(new TableName(TABLE)).join();
  }

  /** The retrier's time alone is simulated. */
  private void retryFor(Duration length) throws Exception {
    for (Duration end = now.plus(length); now.compareTo(end) < 0; now = now.plusSeconds(10)) {
      retrier.runOnce(now.toNanos());
      delivery.awaitDrained();
    }
  }
}
