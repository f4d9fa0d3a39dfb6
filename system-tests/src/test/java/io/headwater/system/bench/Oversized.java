package io.headwater.system.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdOutputStream;
import com.google.protobuf.CodedOutputStream;
import io.headwater.core.text.Sizes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.requests.RequestHeader;
import org.apache.kafka.common.requests.RequestUtils;

/** Input past the limits, which no real client would make. */
final class Oversized {
  static final int LEVELS = 100_000;
  static final short PRODUCE_VERSION = 8;

  /** Each is within the limit on a record, so only their sum is too large. */
  private static final byte[] RECORD =
      ("{\"body\":\"" + "a".repeat(Sizes.MB - 12) + "\"}\n").getBytes(UTF_8);

  private static final int RECORDS = 500;

  private Oversized() {}

  /** Inflates to 500 MB of JSON Lines. */
  static byte[] compressed(String codec) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        codec.equals("gzip") ? new GZIPOutputStream(bytes) : new ZstdOutputStream(bytes)) {
      for (int n = 0; n < RECORDS; n++) {
        out.write(RECORD);
      }
    }
    return bytes.toByteArray();
  }

  /** A Kafka request, with its length, whose batch inflates to 500 MB. */
  static byte[] produce(String topic, String codec) {
    MemoryRecords records;
    try (MemoryRecordsBuilder batch =
        MemoryRecords.builder(
            ByteBuffer.allocate(Sizes.MB),
            Compression.of(codec).build(),
            TimestampType.CREATE_TIME,
            0L)) {
      for (int n = 0; n < RECORDS; n++) {
        batch.append(0L, null, RECORD);
      }
      records = batch.build();
    }
    ProduceRequestData request = new ProduceRequestData().setAcks((short) 1);
    request
        .topicData()
        .add(
            new ProduceRequestData.TopicProduceData()
                .setName(topic)
                .setPartitionData(
                    List.of(new ProduceRequestData.PartitionProduceData().setRecords(records))));
    RequestHeader header = new RequestHeader(ApiKeys.PRODUCE, PRODUCE_VERSION, "test", 1);
    ByteBuffer body =
        RequestUtils.serialize(header.data(), header.headerVersion(), request, PRODUCE_VERSION);
    return ByteBuffer.allocate(4 + body.remaining()).putInt(body.remaining()).put(body).array();
  }

  static String nestedJson() {
    return "{\"a\":".repeat(LEVELS) + "1" + "}".repeat(LEVELS);
  }

  static String nestedOtlpJson() {
    return "{\"resourceLogs\":[{\"scopeLogs\":[{\"logRecords\":[{\"body\":"
        + "{\"arrayValue\":{\"values\":[".repeat(LEVELS)
        + "]}}".repeat(LEVELS)
        + "}]}]}]}";
  }

  /** One log record whose body is arrays in arrays. Each message holds only the next. */
  static byte[] nestedOtlp() throws IOException {
    List<Integer> fields = new ArrayList<>(List.of(1, 2, 2, 5));
    for (int level = 0; level < LEVELS; level++) {
      fields.addAll(List.of(5, 1));
    }
    int[] lengths = new int[fields.size()];
    for (int i = lengths.length - 2; i >= 0; i--) {
      lengths[i] = 1 + CodedOutputStream.computeUInt32SizeNoTag(lengths[i + 1]) + lengths[i + 1];
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    for (int i = 0; i < lengths.length; i++) {
      out.writeUInt32NoTag(fields.get(i) << 3 | 2);
      out.writeUInt32NoTag(lengths[i]);
    }
    out.flush();
    return bytes.toByteArray();
  }
}
