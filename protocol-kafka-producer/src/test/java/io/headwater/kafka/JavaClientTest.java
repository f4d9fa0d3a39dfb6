package io.headwater.kafka;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.TIMEOUT;
import static io.headwater.kafka.KafkaGateway.get;
import static io.headwater.kafka.KafkaGateway.readings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.testing.CommitGate;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.Omission;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Apache Kafka's own clients. */
@Tag("slow")
class JavaClientTest {
  private KafkaGateway gateway;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    gateway = new KafkaGateway(new QueueFixture(directory));
  }

  @AfterEach
  void stop() throws IOException {
    gateway.close();
  }

  @ParameterizedTest
  @CsvSource({
    "client.id,defaults",
    "acks,0",
    "acks,1",
    "compression.type,gzip",
    "compression.type,snappy",
    "compression.type,lz4",
    "compression.type,zstd"
  })
  void storesEveryRecordOnceInOrder(String setting, String value) throws Exception {
    List<String> readings = readings(3000);
    try (var producer = producer(Map.of(setting, value))) {
      for (Future<RecordMetadata> sent : send(producer, readings)) {
        get(sent);
      }
    }
    await().atMost(TIMEOUT).untilAsserted(() -> assertThat(gateway.stored()).isEqualTo(readings));
  }

  @Test
  void keepsKeysAndHeadersAndRoutesEachRecord() throws Exception {
    try (var producer = producer(Map.of("client.id", "pump-7", "linger.ms", "60000"))) {
      for (String table : List.of("a.b.one", "a.b.two")) {
        var message = new ProducerRecord<>("no-table", "k", "{}");
        message
            .headers()
            .add(Message.TABLE_HEADERS.get(0), table.getBytes(UTF_8))
            .add("bare", null);
        producer.send(message);
      }
    }
    assertThat(gateway.store().payloads("a.b.one")).containsExactly("{}");
    Envelope envelope = gateway.store().records("a.b.two").get(0).envelope();
    assertThat(envelope.sender()).isEqualTo(new Sender(Protocol.KAFKA, "pump-7").at("127.0.0.1"));
    assertThat(envelope.source()).isEqualTo("no-table");
    assertThat(envelope.headers())
        .containsExactly(
            Header.of(Envelope.KEY_HEADER, "k"),
            Header.of(Message.TABLE_HEADERS.get(0), "a.b.two"),
            Header.of("bare", ""));
  }

  @Test
  void acknowledgesUndecodableAndNullValues() throws Exception {
    try (var producer = producer(Map.of())) {
      for (Future<RecordMetadata> sent : send(producer, Arrays.asList("{oops", null, "{}"))) {
        get(sent);
      }
    }
    assertThat(gateway.stored()).containsExactly("{}");
    assertThat(gateway.store().deadLetters()).hasSize(1);
    assertThat(gateway.omitted(Omission.EMPTY)).isEqualTo(1);
  }

  @Test
  void saysWhyATopicHasNoTable() {
    try (var producer = producer(Map.of("retries", "0"))) {
      assertThatThrownBy(() -> get(producer.send(new ProducerRecord<>("nowhere", "{}"))))
          .hasCauseInstanceOf(UnknownTopicOrPartitionException.class)
          .hasMessageContaining("no table for 'nowhere'");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {9, 33})
  void goesOnAfterARecordThatIsTooLarge(int megabytes) throws Exception {
    try (var producer =
        producer(Map.of("max.request.size", "50000000", "buffer.memory", "50000000"))) {
      String large = "x".repeat(megabytes * Sizes.MB);
      var sent = send(producer, List.of(large));
      assertThatThrownBy(() -> get(sent.get(0)))
          .hasCauseInstanceOf(RecordTooLargeException.class)
          .hasMessageContaining("over the limit");
      // The two may share a batch, which the client then fails to split.
      var pair = send(producer, List.of(large, ""));
      assertThatThrownBy(() -> get(pair.get(0))).hasMessageContaining("over the limit");
      producer.flush();
      get(send(producer, List.of("{}")).get(0));
    }
    assertThat(gateway.stored()).containsExactly("{}");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void retriesThroughAFailedSyncStoreOnceInOrder(boolean reachesDisk) throws Exception {
    List<String> readings = readings(2000);
    CommitGate gate = gateway.store().gate();
    try (var producer = producer(Map.of())) {
      gate.hold();
      var sent = send(producer, readings);
      gate.awaitHeld();
      if (reachesDisk) {
        gate.failAfterWriting();
      } else {
        gate.fail();
      }
      await().atMost(TIMEOUT).until(() -> gateway.tally(RefusalCounts.Outcome.REFUSED) > 0);
      assertThat(sent).noneMatch(Future::isDone);
      gate.release();
      for (Future<RecordMetadata> one : sent) {
        get(one);
      }
    }
    assertThat(gateway.stored()).isEqualTo(readings);
  }

  @Test
  void goesOnAcrossARestart() throws Exception {
    List<String> readings = readings(2000);
    try (var producer = producer(Map.of())) {
      get(send(producer, readings.subList(0, 1000)).get(0));
      gateway.restart();
      get(send(producer, readings.subList(1000, 2000)).get(999));
    }
    assertThat(gateway.stored()).isEqualTo(readings);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void refusesAGroupConsumer(String protocol) {
    try (var consumer = consumer(Map.of("group.id", "g", "group.protocol", protocol))) {
      consumer.subscribe(List.of(TABLE));
      assertThatThrownBy(() -> consumer.poll(TIMEOUT))
          .isInstanceOf(GroupAuthorizationException.class);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void refusesALoneConsumer(boolean seeks) {
    TopicPartition partition = new TopicPartition(TABLE, 0);
    try (var consumer = consumer(Map.of())) {
      consumer.assign(List.of(partition));
      if (seeks) {
        consumer.seek(partition, 0);
      }
      assertThatThrownBy(() -> consumer.poll(TIMEOUT))
          .isInstanceOf(TopicAuthorizationException.class);
    }
  }

  @Test
  void refusesTransactions() {
    try (var producer = producer(Map.of("transactional.id", "t"))) {
      assertThatThrownBy(producer::initTransactions)
          .isInstanceOf(TransactionalIdAuthorizationException.class);
    }
  }

  @Test
  void refusesAdminCalls() {
    try (Admin admin = Admin.create(settings(Map.of()))) {
      assertThatThrownBy(
              () -> get(admin.createTopics(List.of(new NewTopic("t", 1, (short) 1))).all()))
          .hasCauseInstanceOf(UnsupportedVersionException.class)
          .hasMessageContaining("CREATE_TOPICS");
    }
  }

  private static List<Future<RecordMetadata>> send(
      KafkaProducer<String, String> producer, List<String> values) {
    return values.stream().map(value -> producer.send(new ProducerRecord<>(TABLE, value))).toList();
  }

  private KafkaProducer<String, String> producer(Map<String, String> settings) {
    return new KafkaProducer<>(settings(settings), new StringSerializer(), new StringSerializer());
  }

  private KafkaConsumer<String, String> consumer(Map<String, String> settings) {
    return new KafkaConsumer<>(
        settings(settings), new StringDeserializer(), new StringDeserializer());
  }

  private Map<String, Object> settings(Map<String, String> chosen) {
    Map<String, Object> settings = new HashMap<>(chosen);
    settings.put("bootstrap.servers", gateway.address());
    return settings;
  }
}
