package io.headwater.zerobus.delivery;

import static io.headwater.zerobus.delivery.DeliveryFixture.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.disk.ByteReader;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.raw.RawFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.Receipt.ClockState;
import io.headwater.core.model.RecordGroup;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.Change;
import io.headwater.core.testing.Await;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A box that starts with the wrong time. */
@Tag("slow")
@ExtendWith(VertxExtension.class)
class LateClockTest {
  private static final long SECOND = 1_000_000;
  private static final long STALE = 1_770_000_000 * SECOND;
  private static final long TRUE = 1_772_608_500 * SECOND;
  private static final UUID BOOT = new UUID(1, 1);

  private final AtomicReference<Receipt> now = new AtomicReference<>();
  private DeliveryFixture delivery;

  @BeforeEach
  void open(Vertx vertx) {
    delivery = new DeliveryFixture(vertx);
    delivery.clock = now::get;
    delivery.standIn.table(TABLE, "hw_received_at TIMESTAMP, hw_clock STRING");
  }

  @AfterEach
  void close() {
    delivery.close();
  }

  @ParameterizedTest
  @CsvSource({"UNSYNCED, SYNCED", "UNKNOWN, UNKNOWN", "UNSYNCED, UNSYNCED"})
  void queuedRecordsAreRepairedAlsoAfterAReboot(ClockState before, ClockState after)
      throws Exception {
    delivery.standIn.down();
    now.set(new Receipt(STALE, BOOT, 10 * SECOND, before));
    delivery.forward();
    receive(JsonFormat.JSON);
    now.set(new Receipt(TRUE, BOOT, 70 * SECOND, after));
    receive(JsonFormat.JSON);
    Await.until(
        "the step is on disk",
        () ->
            delivery.store.queue().state("clock").values().stream()
                .anyMatch(offset -> new ByteReader(offset).signed() == TRUE - 70 * SECOND));
    delivery.stopForwarding();
    delivery.store.restart();

    now.set(new Receipt(STALE, new UUID(2, 2), SECOND, ClockState.UNSYNCED));
    receive(JsonFormat.JSON);
    delivery.standIn.up();
    delivery.forward();
    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE))
        .containsExactly(
            row(TRUE - 60 * SECOND, "repaired"), row(TRUE, "synced"), row(STALE, "unsynced"));
  }

  @Test
  void aRawRowIsRepairedWhenTheClockWasSetWhileTheGatewayWasStopped() throws Exception {
    delivery.standIn.table(
        TABLE, "source STRING, device STRING, received_at TIMESTAMP, payload STRING");
    now.set(new Receipt(5 * SECOND, BOOT, 10 * SECOND, ClockState.UNSYNCED));
    receive(RawFormat.RAW);
    now.set(new Receipt(TRUE, BOOT, 70 * SECOND, ClockState.UNKNOWN));
    delivery.forward();
    delivery.awaitDrained();
    assertThat(new JsonObject(delivery.rows(TABLE).get(0)).getLong("received_at"))
        .isEqualTo(TRUE - 60 * SECOND);
  }

  @Test
  void aTimeThatWasKnownToBeRightIsNeverMoved() throws Exception {
    now.set(new Receipt(TRUE, BOOT, 10 * SECOND, ClockState.SYNCED));
    receive(JsonFormat.JSON);
    now.set(new Receipt(TRUE + 3600 * SECOND, BOOT, 11 * SECOND, ClockState.UNKNOWN));
    receive(JsonFormat.JSON);
    delivery.forward();
    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE))
        .containsExactly(row(TRUE, "synced"), row(TRUE + 3600 * SECOND, "synced"));
  }

  private void receive(Format format) {
    Envelope envelope =
        new Envelope(
            new Sender(Protocol.MQTT, "pump"),
            TABLE,
            List.of(),
            new Routing("", "", format, List.of()),
            now.get());
    RecordGroup group =
        RecordGroup.of(new RecordId(UUID.randomUUID(), 1), envelope, "{}".getBytes(UTF_8));
    delivery.store.queue().write(List.of(new Change.Enqueue(new TableName(TABLE), group))).join();
  }

  private static String row(long micros, String clock) {
    return "{\"hw_received_at\":" + micros + ",\"hw_clock\":\"" + clock + "\"}";
  }
}
