package io.headwater.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.headwater.core.auth.Client;
import io.headwater.core.auth.SecretHash;
import io.headwater.core.clock.LogThrottle;
import io.headwater.core.ingest.Ingest;
import io.headwater.core.ingest.Intake;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Address;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.route.Router;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.kafka.batch.BatchRefusal;
import io.headwater.kafka.batch.DecodeAllowance;
import io.headwater.kafka.batch.PartitionBatch;
import io.headwater.kafka.batch.PartitionBatchReader;
import io.headwater.storage.QueueFixture;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.MethodSource;

/** Any bytes are read or refused. JAZZER_FUZZ=1 fuzzes; else the seeds are replayed. */
@Tag("slow")
class KafkaFuzzTest {
  private static final int REQUEST_BYTES = Sizes.MB;
  private static final Limits LIMITS =
      TestLimits.of(REQUEST_BYTES, REQUEST_BYTES, 128, REQUEST_BYTES, 1, TestGateway.TIMEOUT);
  private static final LogThrottle LOG = new LogThrottle(32, Duration.ofMinutes(10));
  private static final TestClients TEST_CLIENTS =
      new TestClients(
          new Client("a", SecretHash.ofNewSecret("b"), List.of("*"), List.of(), List.of()));

  @TempDir static Path directory;
  private static QueueFixture store;
  private static Ingest ingest;
  private static ProducerSequences producers;

  @BeforeAll
  static void open() throws IOException {
    store = new QueueFixture(directory);
    ingest = store.ingest(new Router(List.of(), null), LIMITS);
    producers = ProducerSequences.load(ingest);
  }

  @AfterAll
  static void close() throws IOException {
    store.close();
  }

  static Stream<byte[]> seeds() {
    List<byte[]> seeds = new ArrayList<>();
    for (CompressionType codec : CompressionType.values()) {
      for (byte format = (byte) (codec == CompressionType.ZSTD ? 2 : 0); format <= 2; format++) {
        ByteBuffer batch =
            MemoryRecords.withRecords(
                    format, Compression.of(codec).build(), RawKafkaClient.simple("{}", "{\"a\":1}"))
                .buffer();
        seeds.add(Arrays.copyOf(batch.array(), batch.limit()));
      }
    }
    ApiMessage produce =
        RawKafkaClient.request(TestGateway.TABLE, 1, RawKafkaClient.idempotent(1, 0, 0, "{}"));
    ApiMessage plain = new SaslHandshakeRequestData().setMechanism("PLAIN");
    seeds.add(join(frame(new MetadataRequestData(), 12), frame(produce, 3)));
    seeds.add(join(frame(plain, 0), "\0\0\0\4\0a\0b".getBytes(UTF_8), frame(produce, 9)));
    seeds.add(
        join(
            frame(new SaslHandshakeRequestData().setMechanism("OAUTHBEARER"), 1),
            frame(
                new SaslAuthenticateRequestData()
                    .setAuthBytes("n,,\1auth=Bearer t\1\1".getBytes(UTF_8)),
                2),
            frame(produce, 12)));
    return seeds.stream();
  }

  @MethodSource("seeds")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @FuzzTest(maxDuration = "10m")
  void readsOrRefuses(byte[] input) {
    byte[] bytes = input == null ? new byte[0] : input;
    readBatch(new PartitionBatch(TestGateway.TABLE, 0, ByteBuffer.wrap(bytes)));
    try {
      readRequests(bytes);
    } catch (BadRequest refused) {
      // The dispatcher gives that reason for any RuntimeException, so only its form can be checked.
      assertThat(refused).message().isNotBlank();
    }
  }

  /** It reads past a wrong CRC of a record batch, which a fuzzer would seldom get right. */
  private static void readBatch(PartitionBatch batch) {
    Intake intake = ingest.begin(new Sender(Protocol.KAFKA, "fuzz"));
    try {
      try {
        batch.check();
      } catch (BatchRefusal refusal) {
        if (batch.bytes().limit() < 61) {
          throw refusal;
        }
      }
      new PartitionBatchReader(batch, intake, new DecodeAllowance(REQUEST_BYTES), LIMITS).read();
      assertThat(intake.bytes()).isLessThanOrEqualTo(2L * REQUEST_BYTES);
    } catch (BatchRefusal refusal) {
      assertThat(refusal.reason()).isNotBlank();
    }
  }

  private static void readRequests(byte[] bytes) throws BadRequest {
    KafkaPeer peer =
        new KafkaPeer(
            "fuzz",
            () -> null,
            TEST_CLIENTS.listenerPort(null, bytes.length % 2 == 1, LIMITS).authenticator(),
            LOG,
            ingest.devices());
    RequestDispatcher requests =
        new RequestDispatcher(ingest, producers, new Address("localhost", 1), peer);
    RequestFramer framer = new RequestFramer(REQUEST_BYTES, peer.signIn()::allowsFullSize);
    int step = 1 + bytes.length % 97;
    for (int at = 0; at < bytes.length; at += step) {
      ByteBuf piece = Unpooled.wrappedBuffer(bytes, at, Math.min(step, bytes.length - at));
      while (piece.isReadable()) {
        RequestFrame frame = framer.next(piece);
        assertThat(framer.heldBytes()).isLessThanOrEqualTo(2L * bytes.length + 8);
        if (frame != null) {
          // Its work is not run, so that nothing waits for the disk.
          assertThat(requests.read(frame)).isNotNull();
        }
        if (framer.abortReason() != null) {
          return;
        }
      }
    }
  }

  private static byte[] frame(ApiMessage body, int version) {
    RequestHeader header = new RequestHeader(ApiKeys.forId(body.apiKey()), (short) version, "c", 1);
    ByteBuffer bytes =
        RequestUtils.serialize(header.data(), header.headerVersion(), body, (short) version);
    return ByteBuffer.allocate(4 + bytes.remaining()).putInt(bytes.remaining()).put(bytes).array();
  }

  private static byte[] join(byte[]... parts) {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Stream.of(parts).forEach(all::writeBytes);
    return all.toByteArray();
  }
}
