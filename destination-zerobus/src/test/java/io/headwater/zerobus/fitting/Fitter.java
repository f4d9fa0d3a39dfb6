package io.headwater.zerobus.fitting;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.FittedRow;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Format;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.zerobus.sdk.SdkDestination;
import io.headwater.zerobus.standin.StandInSchema;
import io.headwater.zerobus.standin.ZerobusStandIn;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;

/** Fits rows to columns that the real client has read from the stand-in's catalog. */
final class Fitter implements AutoCloseable {
  static final TableName TABLE = new TableName("main.iot.fitted");

  private final ZerobusStandIn standIn = ZerobusStandIn.start();
  private final SdkDestination destination = standIn.destination();
  private final MemoryFixture fixture = new MemoryFixture();
  private final Shaper shaper;
  private final ClockHistory clock;
  private final Map<String, TableSchema> schemas = new HashMap<>();
  final AtomicReference<UUID> store = new AtomicReference<>(new UUID(0, 9));

  Fitter() throws IOException {
    shaper = Shaper.open(List.of(), fixture.queue());
    clock = ClockHistory.open(MachineClock.system(), fixture.queue());
  }

  TableSchema schema(String columns) {
    return schemas.computeIfAbsent(
        columns,
        unused -> {
          standIn.table(TABLE.name(), columns);
          return destination.schema(TABLE).join().schema();
        });
  }

  RowMaker maker() {
    return new RowMaker(shaper, clock, new GatewayIdentity("plant-7", store::get, Set.of()), null);
  }

  /** With no route, it is from a sender to Zerobus's own API. */
  static ShapedRecord draft(byte[] row, FitRules rules, Format format, Instant received) {
    Envelope envelope =
        new Envelope(
            new Sender(Protocol.MQTT, "pump \"3\""),
            rules.routed() ? "tele/pump" : TABLE.name(),
            List.of(),
            new Routing(rules.routed() ? "" : TABLE.name(), "tele/+", format, List.of()),
            new Receipt(
                received.toEpochMilli() * 1000, new UUID(1, 2), 5, Receipt.ClockState.SYNCED));
    QueuedRecord record = new QueuedRecord(42, new RecordId(new UUID(0, 1), 7), envelope, row);
    return new ShapedRecord(record, ClockHistory.Quality.SYNCED, new Row(row, Set.of()), rules);
  }

  static ShapedRecord draft(String row, FitRules rules) {
    return draft(row.getBytes(UTF_8), rules, JsonFormat.JSON, Instant.ofEpochSecond(1_772_608_500));
  }

  FittedRow fit(TableSchema schema, ShapedRecord draft) throws UnfitException {
    try {
      return maker().fit(draft, schema, Set.of(), false);
    } catch (UnfitException why) {
      // A fault of ours is reported as an unfit row too, and must not pass for one.
      assertThat(why.reason()).doesNotContain("the gateway failed");
      throw why;
    }
  }

  /** The row that is sent, once the stand-in has been seen to take it. */
  String sent(String columns, ShapedRecord draft) throws UnfitException {
    String row = new String(fit(schema(columns), draft).row().json(), UTF_8);
    assertThat(StandInSchema.parse(columns).fault(row)).as(row).isNull();
    return row;
  }

  String sent(String columns, String row, FitRules rules) throws UnfitException {
    return sent(columns, draft(row, rules));
  }

  @Override
  public void close() throws IOException {
    destination.close();
    standIn.close();
    fixture.close();
  }
}
