package io.headwater.kafka;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.TIMEOUT;
import static io.headwater.kafka.RawKafkaClient.VERSION;
import static io.headwater.kafka.RawKafkaClient.plain;
import static io.headwater.kafka.RawKafkaClient.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.model.Address;
import io.headwater.core.net.ListenException;
import io.headwater.core.testing.CommitGate;
import io.headwater.core.watch.Omission;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.ApiVersionsResponseData.ApiVersion;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchRequestData.FetchTopic;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsTopic;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.requests.ApiVersionsResponse;
import org.apache.kafka.common.requests.MetadataResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** When answers come, in which order, and for which versions. */
class ProtocolTest {
  private KafkaGateway gateway;
  private CommitGate gate;
  private RawKafkaClient client;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    gateway = new KafkaGateway(new QueueFixture(directory));
    gate = gateway.store().gate();
    client = new RawKafkaClient(gateway.port());
  }

  @AfterEach
  void stop() throws IOException {
    client.close();
    gateway.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, -1})
  void withholdsTheAckUntilDurable(int acks) throws IOException {
    gate.hold();
    client.write(client.frame(request(TABLE, acks, plain("{}")), VERSION));
    gate.awaitHeld();
    client.assertSilent();
    gate.release();
    assertThat(client.receiveError()).isEqualTo(Errors.NONE);
    assertThat(gateway.stored()).containsExactly("{}");
  }

  @ParameterizedTest
  @CsvSource({"7,NOT_LEADER_OR_FOLLOWER", "9,KAFKA_STORAGE_ERROR"})
  void answersAFailedSyncWithARetriableErrorAndCloses(int version, Errors error)
      throws IOException {
    gate.hold();
    client.write(client.frame(request(TABLE, 1, plain("{}", "{}")), version));
    gate.awaitHeld();
    gate.fail();
    assertThat(client.receiveError()).isEqualTo(error);
    client.assertClosed();
    assertThat(gateway.tally(RefusalCounts.Outcome.REFUSED)).isEqualTo(2);
  }

  @Test
  void pipelinedRequestsShareSyncsAndAreAnsweredInOrder() throws IOException {
    List<String> readings = KafkaGateway.readings(50);
    gate.hold();
    int syncsBefore = gate.syncs();
    for (int n = 0; n < readings.size(); n++) {
      Compression codec = n % 3 == 0 ? Compression.gzip().build() : Compression.NONE;
      client.write(
          client.frame(MemoryRecords.withRecords(codec, RawKafkaClient.simple(readings.get(n)))));
      client.write(client.frame(new MetadataRequestData(), 9));
    }
    client.write(client.frame(plain("")));
    await().atMost(TIMEOUT).until(() -> gateway.omitted(Omission.EMPTY) == 1);
    client.assertSilent();
    gate.release();
    for (int n = 0; n < readings.size(); n++) {
      assertThat(client.receiveAnswer().baseOffset()).isEqualTo(n + 1);
      assertThat(client.receive()).isInstanceOf(MetadataResponse.class);
    }
    assertThat(gateway.stored()).isEqualTo(readings);
    assertThat(gate.syncs() - syncsBefore).isLessThanOrEqualTo(2);
  }

  @Test
  void aLaterBatchDoesNotOvertakeOneThatWillBeRetried() throws IOException {
    MemoryRecords damaged = plain("{\"n\":1}");
    damaged.buffer().put(damaged.sizeInBytes() - 3, (byte) '7');
    client.write(
        client.frame(damaged),
        client.frame(plain("{\"n\":2}")),
        client.frame(request("other.topic.table", 1, plain("{}")), VERSION));
    assertThat(client.receiveError()).isEqualTo(Errors.CORRUPT_MESSAGE);
    assertThat(client.receiveError()).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
    assertThat(client.receiveError()).isEqualTo(Errors.NONE);
    client.assertClosed();
    assertThat(gateway.stored()).isEmpty();
  }

  @Test
  void checksTheCrcOfTheOldFormat() throws IOException {
    MemoryRecords damaged =
        MemoryRecords.withRecords((byte) 1, Compression.NONE, RawKafkaClient.simple("{\"n\":1}"));
    damaged.buffer().put(damaged.sizeInBytes() - 2, (byte) '7');
    assertThat(client.produce(damaged)).isEqualTo(Errors.CORRUPT_MESSAGE);
  }

  @Test
  void storesNoneOfABatchWithOneRefusedRecord() throws IOException {
    var badTable = new RecordHeaders();
    badTable.add(Message.TABLE_HEADERS.get(1), "nonsense".getBytes(UTF_8));
    byte[] value = "{}".getBytes(UTF_8);
    MemoryRecords records =
        MemoryRecords.withRecords(
            Compression.NONE,
            new SimpleRecord(value),
            new SimpleRecord(0, null, value, badTable.toArray()));
    assertThat(client.produce(records)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(client.produce(plain("{\"n\":1}"))).isEqualTo(Errors.NONE);
    assertThat(gateway.stored()).containsExactly("{\"n\":1}");
  }

  @Test
  void storesOrCountsAcksZeroFromASenderThatLeavesAtOnce() throws IOException {
    MemoryRecords zipped =
        MemoryRecords.withRecords(Compression.gzip().build(), RawKafkaClient.simple("{}"));
    client.write(client.frame(request("nowhere", 0, plain("{}", "{}")), VERSION));
    for (int n = 0; n < 100; n++) {
      client.write(client.frame(request(TABLE, 0, zipped), VERSION));
    }
    client.close();
    await().atMost(TIMEOUT).until(() -> gateway.stored().size() == 100);
    assertThat(gateway.tally(RefusalCounts.Outcome.REFUSED_UNNOTICED)).isEqualTo(2);
    await().atMost(TIMEOUT).until(() -> gateway.ingest().budget().usedBytes() == 0);
  }

  @Test
  void readsARequestThatComesAByteAtATime() throws IOException {
    for (byte one : client.frame(plain("{}"))) {
      client.write(new byte[] {one});
    }
    assertThat(client.receiveError()).isEqualTo(Errors.NONE);
  }

  /** Kafka's classes no longer have Produce 0 to 2; kafka-python sends those in another test. */
  @Test
  void servesEveryVersionThatItAdvertises() throws IOException {
    var advertised =
        ((ApiVersionsResponse) client.call(new ApiVersionsRequestData(), 0)).data().apiKeys();
    assertThat(advertised).hasSize(9);
    for (ApiVersion api : advertised) {
      ApiKeys key = ApiKeys.forId(api.apiKey());
      if (key == ApiKeys.SASL_HANDSHAKE || key == ApiKeys.SASL_AUTHENTICATE) {
        continue; // Each needs a connection of its own, as in KafkaAccessTest.
      }
      for (int version = Math.max(api.minVersion(), key.oldestVersion());
          version <= api.maxVersion();
          version++) {
        Map<Errors, Integer> errors =
            new HashMap<>(client.call(sample(key, version), version).errorCounts());
        errors.remove(Errors.NONE);
        Set<Errors> expected =
            switch (key) {
              case FETCH, LIST_OFFSETS -> Set.of(Errors.TOPIC_AUTHORIZATION_FAILED);
              case FIND_COORDINATOR -> Set.of(Errors.GROUP_AUTHORIZATION_FAILED);
              default -> Set.of();
            };
        assertThat(errors.keySet()).as("%s v%d", key, version).isEqualTo(expected);
      }
    }
    assertThat(gateway.stored()).hasSize(10);
  }

  @Test
  void tellsANewerClientWhichVersionsToUse() throws IOException {
    byte[] frame = client.frame(new ApiVersionsRequestData(), 3);
    frame[7] = 99;
    client.write(frame);
    var response =
        new ApiVersionsResponseData(
            new ByteBufferAccessor(client.receiveBytes().position(4)), (short) 0);
    assertThat(response.errorCode()).isEqualTo(Errors.UNSUPPORTED_VERSION.code());
    assertThat(response.apiKeys().find(ApiKeys.API_VERSIONS.id)).isNotNull();
  }

  @Test
  void logsTheApiAndVersionOfARefusalOnce() throws IOException {
    ListAppender<ILoggingEvent> lines = new ListAppender<>();
    lines.start();
    var logger = (ch.qos.logback.classic.Logger) LoggerFactory.getLogger(KafkaProtocol.class);
    logger.addAppender(lines);
    try {
      for (int n = 0; n < 20; n++) {
        assertThat(client.call(new ListGroupsRequestData(), 2).errorCounts())
            .containsOnlyKeys(Errors.UNSUPPORTED_VERSION);
      }
    } finally {
      logger.detachAppender(lines);
    }
    assertThat(lines.list).singleElement().asString().contains("ListGroups v2 from 'raw'");
  }

  @Test
  void advertisesTheAddressThatTheClientReached() throws Exception {
    int port = gateway.listen(new Address("0.0.0.0", 0), null);
    try (RawKafkaClient other = new RawKafkaClient(port)) {
      assertThat(((MetadataResponse) other.call(new MetadataRequestData(), 9)).brokers())
          .containsExactly(new Node(1, "127.0.0.1", port));
    }
  }

  @Test
  void namesABusyPort() throws IOException {
    try (var busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> gateway.listen(new Address("127.0.0.1", busy.getLocalPort()), null))
          .isInstanceOf(ListenException.class);
    }
  }

  @Test
  void stopAnswersWhatIsInFlight() throws Exception {
    gate.hold();
    client.write(client.frame(plain("{}")));
    gate.awaitHeld();
    CompletableFuture<Void> stopped = gateway.stop().toCompletionStage().toCompletableFuture();
    client.assertSilent();
    gate.release();
    assertThat(client.receiveError()).isEqualTo(Errors.NONE);
    client.assertClosed();
    client.close();
    KafkaGateway.get(stopped);
  }

  @Test
  void stopDoesNotWaitForAStalledDisk() throws Exception {
    gate.hold();
    client.write(client.frame(plain("{}")));
    gate.awaitHeld();
    gateway.stop().await();
    client.assertClosed();
  }

  private static ApiMessage sample(ApiKeys key, int version) {
    return switch (key) {
      case PRODUCE -> request(TABLE, 1, plain("{}"));
      case METADATA ->
          new MetadataRequestData().setTopics(List.of(new MetadataRequestTopic().setName("any")));
      case FETCH ->
          new FetchRequestData()
              .setTopics(
                  List.of(
                      new FetchTopic()
                          .setTopic(TABLE)
                          .setPartitions(List.of(new FetchPartition()))));
      case LIST_OFFSETS ->
          new ListOffsetsRequestData()
              .setTopics(
                  List.of(
                      new ListOffsetsTopic()
                          .setName(TABLE)
                          .setPartitions(List.of(new ListOffsetsPartition()))));
      case FIND_COORDINATOR ->
          version < 4
              ? new FindCoordinatorRequestData().setKey("g")
              : new FindCoordinatorRequestData().setCoordinatorKeys(List.of("g"));
      case INIT_PRODUCER_ID -> new InitProducerIdRequestData().setTransactionalId(null);
      default -> new ApiVersionsRequestData();
    };
  }
}
