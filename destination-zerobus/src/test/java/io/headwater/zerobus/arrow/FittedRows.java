package io.headwater.zerobus.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.fit.ShapedRecord;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.model.RecordId;
import io.headwater.core.model.Routing;
import io.headwater.core.model.Sender;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.FitRules;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.UUID;

/** Rows as the gateway's own fitting makes them. */
final class FittedRows {
  static final TableSchema PUMPS =
      TableSchema.fixed(
          List.of(
              new Column("device", Scalar.STRING, true),
              new Column("time", Scalar.TIMESTAMP, true),
              new Column("state", Scalar.STRING, true),
              new Column("rpm", Scalar.INT, true),
              new Column("pressure", Scalar.DOUBLE, true),
              new Column("flow", Scalar.DOUBLE, true),
              new Column("celsius", Scalar.DOUBLE, true),
              new Column("amps", Scalar.DOUBLE, true),
              new Column("hours", Scalar.BIGINT, true),
              new Column("alarm", Scalar.BOOLEAN, true),
              new Column("hw_id", Scalar.STRING, true),
              new Column("hw_store", Scalar.STRING, true),
              new Column("hw_sequence", Scalar.BIGINT, true),
              new Column("hw_received_at", Scalar.TIMESTAMP, true),
              new Column("hw_gateway", Scalar.STRING, true),
              new Column("hw_clock", Scalar.STRING, true)),
          null);

  private static final long NOW_MICROS = 1_800_000_000_000_000L;
  private static final UUID ORIGIN = UUID.nameUUIDFromBytes(new byte[1]);
  private static final UUID STORE = UUID.nameUUIDFromBytes(new byte[2]);
  private static final RowMaker MAKER =
      new RowMaker(
          Shaper.of(List.of()),
          ClockHistory.unsaved(MachineClock.system()),
          new GatewayIdentity("plant-7", () -> STORE, Set.of()),
          /* timeColumn= */ null);

  private FittedRows() {}

  static Row asItIs(String json) {
    return new Row(json.getBytes(UTF_8), Set.of());
  }

  static Row fit(TableSchema table, String json, boolean tolerant) throws UnfitException {
    return fit(table, json, tolerant, 1, NOW_MICROS);
  }

  /** Noisy readings of twenty pumps that each report once a second. */
  static List<Row> pumps(int count) throws UnfitException {
    Random random = new Random(1);
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int pump = i % 20;
      long millis = NOW_MICROS / 1000 + i * 50L + random.nextInt(20);
      String json =
          String.format(
              Locale.ROOT,
              "{\"device\":\"pump-%02d\",\"time\":%d,\"state\":\"%s\",\"rpm\":%d,\"pressure\":%.2f,"
                  + "\"flow\":%.1f,\"celsius\":%.1f,\"amps\":%.2f,\"hours\":%d,\"alarm\":%b}",
              pump,
              millis,
              random.nextInt(20) == 0 ? "starting" : "running",
              1450 + random.nextInt(40),
              4 + random.nextGaussian() / 4,
              120 + 3 * random.nextGaussian(),
              60 + 2 * random.nextGaussian(),
              11 + random.nextGaussian() / 2,
              8000 + 37 * pump,
              random.nextInt(100) == 0);
      rows.add(fit(PUMPS, json, false, 100_000 + i, millis * 1000 + random.nextInt(9000)));
    }
    return rows;
  }

  private static Row fit(
      TableSchema table, String json, boolean tolerant, long sequence, long receivedMicros)
      throws UnfitException {
    Row sent = asItIs(json);
    Envelope envelope =
        new Envelope(
            new Sender(Protocol.MQTT, "pump"),
            "plant/pumps",
            List.of(),
            new Routing("", "", JsonFormat.JSON, List.of()),
            new Receipt(receivedMicros, ORIGIN, 5, Receipt.ClockState.SYNCED));
    QueuedRecord record =
        new QueuedRecord(sequence, new RecordId(ORIGIN, sequence), envelope, sent.json());
    ShapedRecord draft =
        new ShapedRecord(record, ClockHistory.Quality.SYNCED, sent, FitRules.PLAIN_ROUTE);
    return MAKER.fit(draft, table, Set.of(), tolerant).row();
  }
}
