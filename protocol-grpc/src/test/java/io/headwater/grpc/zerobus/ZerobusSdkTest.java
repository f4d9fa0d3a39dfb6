package io.headwater.grpc.zerobus;

import static io.headwater.core.testing.TestGateway.TABLE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.databricks.zerobus.AckCallback;
import com.databricks.zerobus.NonRetriableException;
import com.databricks.zerobus.StreamConfigurationOptions;
import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusProtoStream;
import com.databricks.zerobus.ZerobusSdk;
import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.TextFormat;
import io.headwater.core.ingest.RefusalCounts;
import io.headwater.core.limits.Limits;
import io.headwater.core.source.SocketListener;
import io.headwater.core.source.TableSchemas;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.text.Sizes;
import io.headwater.rest.IdempotencyKeys;
import io.headwater.rest.RestProtocol;
import io.headwater.storage.QueueFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Databricks' own SDK as the sender. It gets its tokens from the HTTP listener. */
@Tag("slow")
class ZerobusSdkTest implements AckCallback {
  @TempDir Path directory;
  private final AtomicLong acked = new AtomicLong(-1);
  private final List<String> errors = new CopyOnWriteArrayList<>();
  private final StreamConfigurationOptions options =
      StreamConfigurationOptions.builder()
          .setAckCallback(this)
          .setRecoveryBackoffMs(100)
          .setRecoveryRetries(100)
          .build();
  private ZerobusGateway gateway;
  private ZerobusSdk sdk;

  @BeforeEach
  void open() throws IOException {
    gateway =
        new ZerobusGateway(
            new QueueFixture(directory, QueueFixture.settings(32 * Sizes.MB)),
            Limits.DEFAULTS,
            null);
    SocketListener http =
        new SocketListener(
            gateway.ingest(),
            gateway.listenerPort,
            new RestProtocol(
                IdempotencyKeys.load(gateway.ingest()), List.of(), TableSchemas.HIDDEN));
    gateway.vertx().deployVerticle(http).await();
    sdk = new ZerobusSdk("http://127.0.0.1:" + gateway.port(), "http://" + http.addresses().get(0));
  }

  @AfterEach
  void close() throws IOException {
    sdk.close();
    gateway.close();
  }

  @Override
  public void onAck(long offset) {
    acked.set(offset);
  }

  @Override
  public void onError(long offset, String message) {
    errors.add(message);
  }

  @Test
  void manyRecordsAreInFlightAndNoneIsAckedBeforeItsSync() throws Exception {
    List<String> records = IntStream.range(0, 3000).mapToObj(n -> "{\"n\":" + n + "}").toList();
    try (ZerobusJsonStream stream = jsonStream(TABLE)) {
      gateway.store().gate().hold();
      for (String record : records.subList(0, 2000)) {
        stream.ingestRecordOffset(record);
      }
      stream.ingestRecordsOffset(records.subList(2000, 3000));
      gateway.store().gate().awaitHeld();
      await().during(Duration.ofMillis(300)).until(() -> acked.get() == -1);

      gateway.store().gate().release();
      TestGateway.eventually().until(() -> acked.get() == 2000);
    }
    assertThat(gateway.store().payloads(TABLE)).isEqualTo(records);
    assertThat(gateway.store().gate().syncs()).isLessThan(1000);
  }

  @Test
  void protobufRecordsBecomeJson() throws Exception {
    try (ZerobusProtoStream stream =
        sdk.createProtoStream(
                TABLE, ReadingProtos.DESCRIPTOR, "pump", TestClients.PUMP_SECRET, options)
            .join()) {
      stream.ingestRecordOffset(ReadingProtos.of("int64: 9007199254740993"));
      stream.ingestRecordsOffset(List.of(ReadingProtos.of("string: 'a'"), ReadingProtos.of("")));
    }
    assertThat(gateway.store().payloads(TABLE))
        .containsExactly("{\"int64\":9007199254740993}", "{\"string\":\"a\"}", "{}");
  }

  @Test
  void theConfigSettlesADescriptorThatShowsNoSyntax() throws Exception {
    DescriptorProto plain =
        TextFormat.parse(
            "name: 'R' field {name: 'n' number: 1 type: TYPE_INT32}", DescriptorProto.class);
    for (String table : List.of(TABLE, "main.iot.proto3")) {
      try (ZerobusProtoStream stream =
          sdk.createProtoStream(table, plain, "pump", TestClients.PUMP_SECRET, options).join()) {
        stream.ingestRecordOffset(new byte[0]);
      }
    }
    assertThat(gateway.store().payloads(TABLE)).containsExactly("{}");
    assertThat(gateway.store().payloads("main.iot.proto3")).containsExactly("{\"n\":0}");
  }

  @Test
  void theSdkSendsAgainAfterAFailedSync() throws Exception {
    try (ZerobusJsonStream stream = jsonStream(TABLE)) {
      gateway.store().gate().fail();
      stream.ingestRecordOffset("{\"n\":1}");
      TestGateway.eventually()
          .until(() -> gateway.ingest().refusals().get(RefusalCounts.Outcome.REFUSED) > 0);
      assertThat(acked).hasValue(-1);

      gateway.store().gate().release();
      TestGateway.eventually().until(() -> acked.get() == 0);
    }
    assertThat(gateway.store().payloads(TABLE)).containsExactly("{\"n\":1}");
  }

  @Test
  void aBadRecordIsFatalAndThoseBeforeItAreAcked() throws Exception {
    ZerobusJsonStream stream = jsonStream(TABLE);
    stream.ingestRecordOffset("{}");
    stream.ingestRecordOffset("nonsense");

    TestGateway.eventually().until(() -> !errors.isEmpty());
    assertThat(errors.get(0)).contains("offset 1: a record must be one whole JSON object");
    assertThat(acked).hasValue(0);
    assertThatThrownBy(() -> stream.waitForOffset(1)).isInstanceOf(NonRetriableException.class);
  }

  @Test
  void aForbiddenTableFailsTheOpen() {
    assertThatThrownBy(() -> jsonStream("main.hr.pay"))
        .hasCauseInstanceOf(NonRetriableException.class)
        .hasMessageContaining("401");
  }

  private ZerobusJsonStream jsonStream(String table) {
    return sdk.createJsonStream(table, "pump", TestClients.PUMP_SECRET, options).join();
  }
}
