package io.headwater.kafka;

import static io.headwater.core.testing.TestGateway.TIMEOUT;
import static io.headwater.kafka.RawKafkaClient.idempotent;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.limits.Limits;
import io.headwater.core.testing.CommitGate;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.Omission;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.InitProducerIdResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdempotenceTest {
  private static final int MAX_PRODUCERS = 3;
  private static final String A = "{\"n\":\"a\"}";
  private static final String B = "{\"n\":\"b\"}";

  private KafkaGateway gateway;
  private CommitGate gate;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    gateway = new KafkaGateway(new QueueFixture(directory), Limits.DEFAULTS, MAX_PRODUCERS);
    gate = gateway.store().gate();
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  @Test
  void storesARetryOnceAcrossARestart() throws Exception {
    for (int sequence = 0; sequence < 10; sequence += 2) {
      assertThat(produce(idempotent(7, 0, sequence, A, B))).isEqualTo(Errors.NONE);
    }
    gateway.restart();
    for (int sequence = 0; sequence < 12; sequence += 2) {
      assertThat(produce(idempotent(7, 0, sequence, A, B))).isEqualTo(Errors.NONE);
    }
    assertThat(gateway.stored()).hasSize(12);
    assertThat(gateway.omitted(Omission.DUPLICATE)).isEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aRetrySharesTheFateOfAFirstAttemptThatAwaitsItsSync(boolean syncs) throws IOException {
    try (RawKafkaClient first = new RawKafkaClient(gateway.port());
        RawKafkaClient second = new RawKafkaClient(gateway.port())) {
      gate.hold();
      first.write(first.frame(idempotent(7, 0, 0, A)));
      gate.awaitHeld();
      second.write(second.frame(idempotent(7, 0, 0, A)), second.frame(RawKafkaClient.plain("")));
      await().atMost(TIMEOUT).until(() -> gateway.omitted(Omission.EMPTY) == 1);
      second.assertSilent();
      if (syncs) {
        gate.release();
        assertThat(second.receiveError()).isEqualTo(Errors.NONE);
        assertThat(gateway.stored()).containsExactly(A);
      } else {
        gate.fail();
        assertThat(second.receiveError()).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void storesARetryOnceWhetherOrNotTheFailedCommitReachedTheDisk(boolean reached)
      throws IOException {
    if (reached) {
      gate.failAfterWriting();
    } else {
      gate.fail();
    }
    assertThat(produce(idempotent(7, 0, 0, A))).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
    assertThat(produce(idempotent(7, 0, 0, A))).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
    gate.release();
    await().atMost(TIMEOUT).until(() -> produce(idempotent(7, 0, 0, A)) == Errors.NONE);
    assertThat(produce(idempotent(7, 0, 1, B))).isEqualTo(Errors.NONE);
    assertThat(gateway.stored()).containsExactly(A, B);
  }

  @Test
  void refusesGapsOverlapsAndOldEpochs() throws IOException {
    assertThat(produce(idempotent(7, 0, 0, A, A))).isEqualTo(Errors.NONE);
    assertThat(produce(idempotent(7, 0, 3, B))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(produce(idempotent(7, 0, 0, B))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(produce(idempotent(7, 1, 0, B, B))).isEqualTo(Errors.NONE);
    assertThat(produce(idempotent(7, 0, 2, A))).isEqualTo(Errors.INVALID_PRODUCER_EPOCH);
    assertThat(gateway.stored()).containsExactly(A, A, B, B);
  }

  @Test
  void takesAnUnknownProducerWhereItIsAndFollowsItRoundTheWrap() throws IOException {
    assertThat(produce(idempotent(7, 4, Integer.MAX_VALUE, A, A))).isEqualTo(Errors.NONE);
    assertThat(produce(idempotent(7, 4, 1, B))).isEqualTo(Errors.NONE);
    assertThat(produce(idempotent(7, 4, Integer.MAX_VALUE, A, A))).isEqualTo(Errors.NONE);
    assertThat(gateway.stored()).containsExactly(A, A, B);
  }

  @Test
  void aRefusedFirstBatchCanComeBackInParts() throws IOException {
    assertThat(produce(idempotent(7, 0, 0, A, "x".repeat(9 * Sizes.MB))))
        .isEqualTo(Errors.MESSAGE_TOO_LARGE);
    assertThat(produce(idempotent(7, 0, 2, B))).isEqualTo(Errors.OUT_OF_ORDER_SEQUENCE_NUMBER);
    assertThat(produce(idempotent(7, 0, 0, A))).isEqualTo(Errors.NONE);
    assertThat(gateway.stored()).containsExactly(A);
  }

  @Test
  void forgetsTheProducerThatWroteLeastRecently() throws Exception {
    for (int producer : new int[] {1, 2, 3}) {
      produce(idempotent(producer, 0, 0, A));
    }
    produce(idempotent(1, 0, 1, A));
    gateway.restart();
    produce(idempotent(4, 0, 0, A));
    assertThat(gateway.ingest().state(ProducerSequences.NAMESPACE)).hasSize(MAX_PRODUCERS);
    produce(idempotent(1, 0, 1, A));
    produce(idempotent(3, 0, 0, A));
    assertThat(gateway.omitted(Omission.DUPLICATE)).isEqualTo(2);
    assertThat(produce(idempotent(2, 0, 50, B))).isEqualTo(Errors.NONE);
  }

  @Test
  void givesNewIdsAfterARestart() throws Exception {
    long before = newId();
    gateway.restart();
    assertThat(List.of(before, newId(), newId())).doesNotHaveDuplicates().allMatch(id -> id >= 0);
  }

  private long newId() throws IOException {
    try (RawKafkaClient client = new RawKafkaClient(gateway.port())) {
      var request = new InitProducerIdRequestData().setTransactionalId(null);
      return ((InitProducerIdResponse) client.call(request, 4)).data().producerId();
    }
  }

  private Errors produce(MemoryRecords records) throws IOException {
    try (RawKafkaClient client = new RawKafkaClient(gateway.port())) {
      return client.produce(records);
    }
  }
}
