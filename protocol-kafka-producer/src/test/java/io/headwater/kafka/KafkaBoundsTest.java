package io.headwater.kafka;

import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.core.testing.TestGateway.TIMEOUT;
import static io.headwater.kafka.RawKafkaClient.around;
import static io.headwater.kafka.RawKafkaClient.plain;
import static io.headwater.kafka.RawKafkaClient.simple;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.core.watch.Omission;
import io.headwater.kafka.batch.PartitionBatchReader;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.Snappy;

/** Input past a limit, or not what it claims to be. */
@Tag("slow")
class KafkaBoundsTest {
  private static final int REQUEST_BYTES = Sizes.MB;
  private static final int BUFFER_BYTES = 512 * Sizes.KB;
  private static final String LARGE = "{\"s\":\"" + "x".repeat(100 * Sizes.KB) + "\"}";

  @TempDir Path directory;
  private final List<RawKafkaClient> clients = new ArrayList<>();
  private KafkaGateway gateway;

  @AfterEach
  void stop() throws IOException {
    for (RawKafkaClient client : clients) {
      client.close();
    }
    gateway.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
  void refusesARequestPastTheLimitAndGoesOn(String name) throws Exception {
    RawKafkaClient client = start();
    Compression codec = Compression.of(name).build();
    // Blank messages hold nothing once read, so only the limit on decompression can refuse them.
    String blank = " ".repeat(100 * Sizes.KB);
    assertThat(client.produce(repeated(codec, blank, 11))).isEqualTo(Errors.MESSAGE_TOO_LARGE);
    assertThat(client.produce(repeated(codec, LARGE, 10))).isEqualTo(Errors.NONE);
    assertThat(gateway.stored()).hasSize(10).containsOnly(LARGE);
  }

  @Test
  void refusesTinyRecordsThatWouldSwellInMemory() throws Exception {
    assertThat(start().produce(repeated(Compression.NONE, "?", 50_000)))
        .isEqualTo(Errors.MESSAGE_TOO_LARGE);
    assertThat(gateway.store().deadLetters()).isEmpty();
  }

  @Test
  void countsCompressedBytesAndSnappyBlocksAsMemory() throws Exception {
    byte[] noise = new byte[75 * Sizes.KB];
    new Random(1).nextBytes(noise);
    String value = "{\"s\":\"" + Base64.getEncoder().encodeToString(noise) + "\"}";
    ByteBuffer records = repeated(Compression.NONE, value, 10).buffer().position(61);
    byte[] block = Snappy.compress(Utils.toArray(records));
    assertThat(start().produce(around(CompressionType.SNAPPY, 10, block)))
        .isEqualTo(Errors.MESSAGE_TOO_LARGE);
  }

  @Test
  void refusesARecordWithTooManyHeaders() throws Exception {
    RecordHeaders headers = new RecordHeaders();
    IntStream.rangeClosed(0, PartitionBatchReader.MAX_HEADERS).forEach(n -> headers.add("h", null));
    var record = new SimpleRecord(0, null, "{}".getBytes(UTF_8), headers.toArray());
    assertThat(start().produce(MemoryRecords.withRecords(Compression.NONE, record)))
        .isEqualTo(Errors.INVALID_RECORD);
  }

  @ParameterizedTest
  @CsvSource({
    "none, 2000000000, 0c000000010100, end too soon",
    "none, 1, 0c0000000101000c000000010100, more than its count",
    "none, 1, feffffff0f, a record is over the limit",
    "none, 1, 1400000001feffffff0f00, longer than its record",
    "none, 1, 0e00000001010000, not as long as it says",
    "snappy, 1, ffffffff0700, after decompression",
    "snappy, 1, 80802000, claims more than it can hold",
    "snappy, 1, 82534e415050590000000001000000017fffffff00, cut short",
    "zstd, 1, 28b52ffd00880900000000, too much memory",
    "gzip, 1, 00010203, cannot be read",
    "lz4, 1, 0001020304050607, cannot be read"
  })
  void namesWhatIsWrongWithABatch(String codec, int count, String hex, String reason)
      throws Exception {
    RawKafkaClient client = start();
    client.write(
        client.frame(around(CompressionType.forName(codec), count, HexFormat.of().parseHex(hex))));
    assertThat(client.receiveAnswer().errorMessage()).contains(reason);
    assertThat(client.produce(plain("{}"))).isEqualTo(Errors.NONE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "474554202f20485454502f312e310d0a", // HTTP
        "16030100f4010000f00303", // TLS
        "ffffffff00000009", // A negative length.
        "7fffffff00030009", // 2 GB of Metadata.
        "00000016000000030000000100" + "00ffff0001000000007fffffff", // 2 billion topics.
        "0000000b000000630000000100" + "0000" // Produce v99.
      })
  void closesOnWhatItCannotAnswer(String hex) throws Exception {
    RawKafkaClient client = start(Duration.ofHours(1), 100);
    client.write(client.frame(plain("{}")), HexFormat.of().parseHex(hex));
    assertThat(client.receiveError()).isEqualTo(Errors.NONE);
    client.assertClosed();
  }

  @Test
  void chargesWhatArrivedOfAFrameNotWhatItClaims() throws Exception {
    RawKafkaClient client = start();
    client.write(Arrays.copyOf(client.frame(repeated(Compression.NONE, LARGE, 10)), 10_000));
    await().atMost(TIMEOUT).until(() -> usedBytes() >= 9_996);
    assertThat(usedBytes()).isLessThan(30_000);
    client.close();
    await().atMost(TIMEOUT).until(() -> usedBytes() == 0);
  }

  @Test
  void closesOnAFrameThatStallsButKeepsAnIdleProducer() throws Exception {
    RawKafkaClient idle = start(Duration.ofSeconds(2), 100);
    assertThat(idle.produce(plain("{}"))).isEqualTo(Errors.NONE);
    RawKafkaClient mute = connect();
    RawKafkaClient stalled = connect();
    stalled.write(stalled.frame(plain("{}")), Arrays.copyOf(stalled.frame(plain("{}")), 30));
    assertThat(stalled.receiveError()).isEqualTo(Errors.NONE);
    stalled.assertClosed();
    mute.assertClosed();
    assertThat(idle.produce(plain("{}"))).isEqualTo(Errors.NONE);
  }

  @Test
  void closesConnectionsPastTheLimit() throws Exception {
    RawKafkaClient first = start(Duration.ofHours(1), 1);
    assertThat(first.produce(plain("{}"))).isEqualTo(Errors.NONE);
    connect().assertClosed();
    first.close();
    await()
        .atMost(TIMEOUT)
        .ignoreExceptions()
        .until(() -> connect().produce(plain("{}")) == Errors.NONE);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "zstd"})
  void staysNearTheBudgetWhileTheDiskStalls(String codec) throws Exception {
    start();
    MemoryRecords records = repeated(Compression.of(codec).build(), LARGE, 6);
    gateway.store().gate().hold();
    CompletableFuture<Void> decoder = gateway.occupyDecoder();
    ExecutorService senders = Executors.newCachedThreadPool();
    try {
      List<CompletableFuture<Errors>> answers = new ArrayList<>();
      for (int n = 0; n < 30; n++) {
        RawKafkaClient client = connect();
        answers.add(CompletableFuture.supplyAsync(() -> produce(client, records), senders));
      }
      long arrived = Math.min(BUFFER_BYTES, 30L * records.sizeInBytes());
      await().atMost(TIMEOUT).until(() -> usedBytes() >= arrived);
      decoder.complete(null);
      gateway.store().gate().awaitHeld();
      await()
          .during(Duration.ofMillis(700))
          .atMost(TIMEOUT)
          .failFast(() -> usedBytes() > BUFFER_BYTES + 4 * REQUEST_BYTES)
          .until(() -> true);
      gateway.store().gate().release();
      for (CompletableFuture<Errors> answer : answers) {
        assertThat(KafkaGateway.get(answer)).isEqualTo(Errors.NONE);
      }
    } finally {
      senders.shutdownNow();
    }
    assertThat(gateway.stored()).hasSize(180);
    await().atMost(TIMEOUT).until(() -> usedBytes() == 0);
  }

  @Test
  void stopsHandlingAtTheBoundOnUnansweredRequests() throws Exception {
    gateway = new KafkaGateway(new QueueFixture(directory));
    RawKafkaClient client = connect();
    gateway.store().gate().hold();
    client.write(client.frame(plain("{}")));
    int more = ReplyQueue.MAX_UNANSWERED + 50;
    client.write(Stream.generate(() -> client.frame(plain(""))).limit(more).toArray(byte[][]::new));
    await()
        .during(Duration.ofMillis(200))
        .atMost(TIMEOUT)
        .failFast(() -> gateway.omitted(Omission.EMPTY) >= ReplyQueue.MAX_UNANSWERED)
        .until(() -> gateway.omitted(Omission.EMPTY) == ReplyQueue.MAX_UNANSWERED - 1);
    gateway.store().gate().release();
    for (int n = 0; n <= more; n++) {
      assertThat(client.receiveError()).isEqualTo(Errors.NONE);
    }
  }

  @Test
  void dropsAClientThatDoesNotReadItsReplies() throws Exception {
    RawKafkaClient client = start(Duration.ofSeconds(1), 100);
    var topics =
        IntStream.range(0, 100)
            .mapToObj(n -> new MetadataRequestTopic().setName(TABLE + n))
            .toList();
    byte[] request = client.frame(new MetadataRequestData().setTopics(topics), 9);
    assertThatThrownBy(
            () -> {
              while (usedBytes() < BUFFER_BYTES) {
                client.write(request);
              }
            })
        .isInstanceOf(IOException.class);
    await().atMost(TIMEOUT).until(() -> usedBytes() == 0);
  }

  @Test
  void refusesRetriablyWhenTheQueueIsFull() throws Exception {
    gateway =
        new KafkaGateway(
            new QueueFixture(directory, QueueFixture.settings(4 * Sizes.MB)), Limits.DEFAULTS, 100);
    MemoryRecords stored = RawKafkaClient.idempotent(7, 0, 0, "{}");
    RawKafkaClient client = connect();
    assertThat(client.produce(stored)).isEqualTo(Errors.NONE);
    gateway.store().fill();
    assertThat(client.produce(stored)).isEqualTo(Errors.NONE);
    client.write(
        client.frame(RawKafkaClient.request(TABLE, 0, plain(LARGE)), RawKafkaClient.VERSION));
    assertThat(client.produce(plain(LARGE))).isEqualTo(Errors.KAFKA_STORAGE_ERROR);
    assertThat(gateway.tally(RefusalCounts.Outcome.REFUSED_UNNOTICED)).isEqualTo(1);
    assertThat(gateway.stored()).containsExactly("{}");
  }

  private RawKafkaClient start() throws Exception {
    return start(TIMEOUT, 100);
  }

  private RawKafkaClient start(Duration timeout, int connections) throws Exception {
    Limits limits =
        TestLimits.of(128 * Sizes.KB, REQUEST_BYTES, 16, BUFFER_BYTES, connections, timeout);
    gateway = new KafkaGateway(new QueueFixture(directory), limits, 100);
    return connect();
  }

  private RawKafkaClient connect() throws IOException {
    RawKafkaClient client = new RawKafkaClient(gateway.port());
    clients.add(client);
    return client;
  }

  private long usedBytes() {
    return gateway.ingest().budget().usedBytes();
  }

  private static MemoryRecords repeated(Compression codec, String value, int count) {
    return MemoryRecords.withRecords(
        codec, simple(Collections.nCopies(count, value).toArray(String[]::new)));
  }

  private static Errors produce(RawKafkaClient client, MemoryRecords records) {
    try {
      return client.produce(records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
