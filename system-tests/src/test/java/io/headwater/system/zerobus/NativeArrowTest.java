package io.headwater.system.zerobus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.Row;
import io.headwater.core.model.TableName;
import io.headwater.grpc.arrow.ArrowBatches;
import io.headwater.zerobus.arrow.ArrowEncoder;
import io.headwater.zerobus.arrow.ArrowMessage;
import io.headwater.zerobus.sdk.SdkDestination;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.CompressionType;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Databricks' own Arrow client judges the stand-in, and reads what our encoder writes. */
class NativeArrowTest {
  private static final String PLAIN = "main.iot.plain";
  private static final String CHANGED = "main.iot.changed";
  private static final List<Field> PLAIN_FIELDS =
      List.of(
          Field.notNullable("id", new ArrowType.Int(64, true)),
          Field.nullable("name", ArrowType.LargeUtf8.INSTANCE));

  private static final String BY_ARROW = "main.iot.by_arrow";
  private static final String BY_JSON = "main.iot.by_json";
  private static final String EVERY_TYPE =
      "id BIGINT NOT NULL, ok BOOLEAN, tiny TINYINT, small SMALLINT, n INT, f FLOAT, d DOUBLE,"
          + " text STRING, raw BINARY, day DATE, at TIMESTAMP, wall TIMESTAMP_NTZ, v VARIANT,"
          + " list ARRAY<DOUBLE>, tags MAP<STRING, VARIANT>, byNumber MAP<INT, STRUCT<a:STRING>>,"
          + " s STRUCT<must:INT NOT NULL, events:ARRAY<STRUCT<name:STRING, v:VARIANT>>>,"
          + " rest VARIANT RESCUE";
  private static final List<String> ROWS =
      List.of(
          """
          {"id":%d,"ok":true,"tiny":-128,"small":32767,"n":-7,"f":0.1,"d":1e-300,\
          "text":"pömp \\"😀\\"","raw":"AP8=","day":-1,"at":1772608500123456,"wall":-1,\
          "v":"{\\"z\\":[1,2.50,null,true,1e300],\\"é\\":{\\"a\\":\\"b\\"}}",\
          "list":[1,"NaN",2.5],"tags":{"k":"12345678901234567890","l":"null"},\
          "byNumber":{"-3":{"a":"x"},"4":{}},\
          "s":{"must":1,"events":[{"name":"start","v":"[]"},{}]}}\
          """,
          "{\"id\":%d}",
          """
          {"s":{"events":[],"must":0},"id":%d,"ok":false,"text":"","raw":"","n":null,\
          "list":[],"tags":{},"v":"\\"text\\""}\
          """);

  private static ZerobusStandIn standIn;
  private static List<ArrowMessage> messages;
  private static List<String> outcomes;

  @BeforeAll
  static void send(@TempDir Path directory) throws Exception {
    standIn =
        ZerobusStandIn.start()
            .table(PLAIN, "id BIGINT NOT NULL, omitted INT, name STRING")
            .table(CHANGED, "id INT NOT NULL, name STRING")
            .table(BY_ARROW, EVERY_TYPE)
            .table(BY_JSON, EVERY_TYPE);
    NativeArrowClient client = new NativeArrowClient(directory);
    client.add(PLAIN, List.of(writtenByArrow(1, "é"), writtenByArrow(2, "b")));
    client.add(CHANGED, List.of(writtenByArrow(1, "a")));
    try (SdkDestination destination = standIn.destination()) {
      ArrowEncoder encoder =
          ArrowEncoder.of(destination.schema(new TableName(BY_ARROW)).get().schema());
      messages = new ArrayList<>(encoder.encode(rows(0, 1)));
      messages.addAll(encoder.encode(rows(1, 600)));
      client.add(
          BY_ARROW,
          messages.stream().map(message -> ipcStream(encoder.schemaHeader(), message)).toList());
      outcomes = client.send(standIn.endpoint(), standIn.workspaceUrl());
      destination.open(new TableName(BY_JSON)).get().send(rows(0, 600)).get();
    }
  }

  @AfterAll
  static void stop() {
    standIn.close();
  }

  @Test
  void theClientCompletesAStream() {
    assertThat(outcomes).contains(PLAIN + " was acknowledged");
    assertThat(standIn.rows(PLAIN))
        .containsExactly(
            new StoredRow(PLAIN, "{\"id\":1,\"name\":\"é\"}", 1, true),
            new StoredRow(PLAIN, "{\"id\":2,\"name\":\"b\"}", 1, true));
  }

  @Test
  void theClientSeesASchemaRefusedBeforeTheStreamIsReady() {
    assertThat(outcomes)
        .filteredOn(outcome -> outcome.startsWith(CHANGED))
        .singleElement()
        .asString()
        .contains("Failed to create stream", "InvalidArgument", "Error Code: 8001")
        .contains(inDetails("SCHEMA_VALIDATION_FAILED"), inDetails("TYPE_INCOMPATIBLE"));
    assertThat(standIn.rows(CHANGED)).isEmpty();
  }

  @Test
  void theClientReadsOurCompressedBatchesOfEveryType() {
    RecordBatch last =
        (RecordBatch)
            Message.getRootAsMessage(ByteBuffer.wrap(messages.get(messages.size() - 1).header()))
                .header(new RecordBatch());
    assertThat(last.compression().codec()).isEqualTo(CompressionType.ZSTD);
    assertThat(outcomes).contains(BY_ARROW + " was acknowledged");
    assertThat(standIn.values(BY_ARROW)).hasSize(600).isEqualTo(standIn.values(BY_JSON));
  }

  private static List<Row> rows(int from, int to) {
    return IntStream.range(from, to)
        .mapToObj(id -> new Row(ROWS.get(id % ROWS.size()).formatted(id).getBytes(UTF_8), Set.of()))
        .toList();
  }

  private static byte[] ipcStream(byte[] schema, ArrowMessage batch) {
    return ArrowBatches.ipcStream(schema, new ArrowBatches.Batch(batch.header(), batch.body()));
  }

  /** The client prints a status's details as a list of bytes. */
  private static String inDetails(String text) {
    return text.chars().mapToObj(Integer::toString).collect(Collectors.joining(", "));
  }

  private static byte[] writtenByArrow(long id, String name) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (BufferAllocator memory = new RootAllocator();
        VectorSchemaRoot root =
            VectorSchemaRoot.create(
                new org.apache.arrow.vector.types.pojo.Schema(PLAIN_FIELDS), memory);
        ArrowStreamWriter writer = new ArrowStreamWriter(root, null, bytes)) {
      ((BigIntVector) root.getVector(0)).setSafe(0, id);
      ((LargeVarCharVector) root.getVector(1)).setSafe(0, name.getBytes(UTF_8));
      root.setRowCount(1);
      writer.writeBatch();
    }
    return bytes.toByteArray();
  }
}
