package io.headwater.system.speed;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.databricks.zerobus.StreamConfigurationOptions;
import com.databricks.zerobus.ZerobusException;
import com.databricks.zerobus.ZerobusJsonStream;
import com.databricks.zerobus.ZerobusSdk;
import io.headwater.core.model.RecordId;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Databricks' SDK sending ready-made rows from memory, to a stand-in of its own. */
final class BareSdk implements AutoCloseable {
  private static final int BATCH_ROWS = 2000;

  /** About 100 MB, so that the wait for acks does not limit it. */
  private static final int BATCHES_IN_FLIGHT = 200;

  private final LongAdder arrived = new LongAdder();
  private final ZerobusStandIn standIn = BenchmarkGateway.cloud(row -> arrived.increment());
  private final ZerobusSdk sdk =
      new ZerobusSdk(standIn.endpoint().toString(), standIn.workspaceUrl().toString());
  private final ZerobusJsonStream stream =
      sdk.createJsonStream(
              BenchmarkGateway.TABLE,
              ZerobusStandIn.CLIENT_ID,
              ZerobusStandIn.CLIENT_SECRET,
              StreamConfigurationOptions.builder().setMaxInflightRecords(BATCHES_IN_FLIGHT).build())
          .join();
  private final List<String> batch = rows(BATCH_ROWS);
  private long sent;

  /** The rows that the gateway would make of so many readings. */
  static List<String> rows(int count) {
    NumberedReadings readings = new NumberedReadings();
    return Stream.generate(() -> fitted(readings.next())).limit(count).toList();
  }

  /** Timed from the first ack to the last, as a drain is. */
  Sample flood(Duration duration) throws Exception {
    long before = sent;
    sendWhile(() -> arrived.sum() == before);
    long startNanos = System.nanoTime();
    return Sample.of(
        () -> Sample.processorNanos(ProcessHandle.current()) - standIn.processorNanos(),
        standIn::processorNanos,
        () -> {
          long early = arrived.sum();
          sendWhile(() -> System.nanoTime() - startNanos < duration.toNanos());
          stream.flush();
          assertThat(arrived.sum()).isEqualTo(sent);
          return sent - early;
        });
  }

  @Override
  public void close() throws ZerobusException {
    try (standIn;
        sdk) {
      stream.close();
    }
  }

  private void sendWhile(BooleanSupplier goOn) throws ZerobusException {
    while (goOn.getAsBoolean()) {
      stream.ingestRecordsOffset(batch);
      sent += BATCH_ROWS;
    }
  }

  private static String fitted(byte[] reading) {
    JsonObject row = new JsonObject(new String(reading, UTF_8));
    return row.put("time", Instant.parse(row.getString("time")).toEpochMilli() * 1000)
        .put("hw_id", new RecordId(UUID.randomUUID(), row.getLong("n")).toString())
        .encode();
  }
}
