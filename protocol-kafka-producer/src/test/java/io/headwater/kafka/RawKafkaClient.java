package io.headwater.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.testing.TestGateway;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceRequestData.TopicProduceData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.DefaultRecordBatch;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.requests.AbstractResponse;
import org.apache.kafka.common.requests.ProduceResponse;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;

/** Sends exactly the requests that a test makes, on a real socket. */
final class RawKafkaClient implements AutoCloseable {
  static final short VERSION = 9;

  private final Socket socket;
  private final DataInputStream input;
  private final Deque<RequestHeader> unanswered = new ArrayDeque<>();
  private int correlationId;

  RawKafkaClient(int port) throws IOException {
    socket = new Socket("127.0.0.1", port);
    socket.setSoTimeout((int) TestGateway.TIMEOUT.toMillis());
    socket.setTcpNoDelay(true);
    input = new DataInputStream(socket.getInputStream());
  }

  static MemoryRecords plain(String... values) {
    return MemoryRecords.withRecords(Compression.NONE, simple(values));
  }

  static MemoryRecords idempotent(long producer, int epoch, int sequence, String... values) {
    return MemoryRecords.withIdempotentRecords(
        Compression.NONE, producer, (short) epoch, sequence, simple(values));
  }

  static SimpleRecord[] simple(String... values) {
    return Stream.of(values)
        .map(value -> new SimpleRecord(value.getBytes(UTF_8)))
        .toArray(SimpleRecord[]::new);
  }

  /** A batch with a right CRC around any bytes. */
  static MemoryRecords around(CompressionType codec, int count, byte[] records) {
    ByteBuffer batch = ByteBuffer.allocate(61 + records.length).put(61, records);
    DefaultRecordBatch.writeHeader(
        batch,
        0,
        0,
        batch.capacity(),
        (byte) 2,
        codec,
        TimestampType.CREATE_TIME,
        0,
        0,
        -1,
        (short) -1,
        -1,
        false,
        false,
        false,
        -1,
        count);
    return MemoryRecords.readableRecords(batch.clear());
  }

  static ProduceRequestData request(String topic, int acks, MemoryRecords records) {
    ProduceRequestData request = new ProduceRequestData().setAcks((short) acks);
    request
        .topicData()
        .add(
            new TopicProduceData()
                .setName(topic)
                .setPartitionData(List.of(new PartitionProduceData().setRecords(records))));
    return request;
  }

  /** The request's bytes, for a test to send when and how it likes. */
  byte[] frame(ApiMessage body, int version) {
    RequestHeader header =
        new RequestHeader(ApiKeys.forId(body.apiKey()), (short) version, "raw", ++correlationId);
    if (!(body instanceof ProduceRequestData produce && produce.acks() == 0)) {
      unanswered.add(header);
    }
    ByteBuffer bytes =
        RequestUtils.serialize(header.data(), header.headerVersion(), body, (short) version);
    return ByteBuffer.allocate(4 + bytes.remaining()).putInt(bytes.remaining()).put(bytes).array();
  }

  byte[] frame(MemoryRecords records) {
    return frame(request(TestGateway.TABLE, -1, records), VERSION);
  }

  /** Sends them in one write. */
  void write(byte[]... parts) throws IOException {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    Stream.of(parts).forEach(all::writeBytes);
    all.writeTo(socket.getOutputStream());
  }

  ByteBuffer receiveBytes() throws IOException {
    return ByteBuffer.wrap(input.readNBytes(input.readInt()));
  }

  /** Fails unless the reply is to the oldest unanswered request. */
  AbstractResponse receive() throws IOException {
    return AbstractResponse.parseResponse(receiveBytes(), unanswered.remove());
  }

  PartitionProduceResponse receiveAnswer() throws IOException {
    return ((ProduceResponse) receive())
        .data()
        .responses()
        .iterator()
        .next()
        .partitionResponses()
        .get(0);
  }

  Errors receiveError() throws IOException {
    return Errors.forCode(receiveAnswer().errorCode());
  }

  AbstractResponse call(ApiMessage body, int version) throws IOException {
    write(frame(body, version));
    return receive();
  }

  Errors produce(MemoryRecords records) throws IOException {
    write(frame(records));
    return receiveError();
  }

  void assertSilent() {
    await()
        .during(Duration.ofMillis(200))
        .atMost(TestGateway.TIMEOUT)
        .failFast(() -> input.available() > 0)
        .until(() -> true);
  }

  void assertClosed() throws IOException {
    assertThat(input.read()).isEqualTo(-1);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
