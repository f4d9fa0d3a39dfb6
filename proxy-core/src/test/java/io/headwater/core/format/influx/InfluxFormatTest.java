package io.headwater.core.format.influx;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.json.JsonSlice;
import io.headwater.core.model.Envelope;
import io.headwater.core.model.Header;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Receipt;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.testing.RouteFixture;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the cases in {@code formats/influx} cannot show. */
class InfluxFormatTest {
  private static final long SEED = Long.getLong("seed", 16);

  private RouteFixture fixture;

  @BeforeEach
  void open(@TempDir Path directory) throws Exception {
    fixture = new RouteFixture(directory);
    fixture.route("format: influx");
  }

  @Test
  void aLineWithNoTimeGetsTheReceiptAsItIsKnownAtDelivery() throws Exception {
    fixture.send("in/a", "m v=1");
    QueuedRecord record = fixture.records().get(0);
    Envelope old = record.envelope();
    Receipt repaired = new Receipt(1772608509000001L, new UUID(0, 0), 0, Receipt.ClockState.SYNCED);
    Envelope dated = new Envelope(old.sender(), old.source(), List.of(), old.routing(), repaired);

    Row row = fixture.shaper.shape(new QueuedRecord(1, record.id(), dated, record.payload())).row();
    assertThat(row.json()).asString(UTF_8).isEqualTo("{\"time\":1772608509000001,\"v\":1}");
  }

  @Test
  void theLinesTimeIsTheEventsTimeEvenIfItIsRenamed() throws Exception {
    fixture.route("format: influx, rename: {time: at}");
    fixture.send("in/a", "m v=1 473385600123456789");
    RowMaker maker =
        new RowMaker(
            fixture.shaper,
            ClockHistory.unsaved(MachineClock.system()),
            new GatewayIdentity("gateway", () -> new UUID(0, 0), Set.of()),
            "event");
    List<Column> columns =
        List.of(
            new Column("at", Scalar.TIMESTAMP, true),
            new Column("v", Scalar.DOUBLE, true),
            new Column("event", Scalar.TIMESTAMP, true));

    for (TableSchema schema : new TableSchema[] {TableSchema.fixed(columns, null), null}) {
      Row row = maker.make(fixture.records().get(0), schema);
      assertThat(row.json())
          .asString(UTF_8)
          .isEqualTo("{\"at\":473385600123456,\"v\":1,\"event\":473385600123456}");
      assertThat(row.timestampFields()).contains("at", "event");
    }
  }

  @Test
  void aRoutesPrecisionHealsASendersMistakeAndSparesTheOthers() throws Exception {
    Header millis = Header.of("precision", "ms");
    assertThat(RouteFixture.reason(fixture.send("in/a", "m v=1 1772608509", millis)))
        .contains("set precision to s");

    fixture.route("format: influx, precision: s");
    fixture.replay(fixture.store.deadLetters().get(0));
    fixture.send("in/a", "m v=2 1772608509123", millis);
    assertThat(fixture.rows())
        .containsExactly("{'time':1772608509000000,'v':1}", "{'time':1772608509123000,'v':2}");
  }

  @Test
  void anOldTimeKeepsThePrecisionThatItsSenderStates() throws Exception {
    fixture.route("format: influx, precision: ms");
    fixture.send("in/a", "m v=1 473385600", Header.of("precision", "s"));

    assertThat(fixture.rows()).containsExactly("{'time':473385600000000,'v':1}");
  }

  @Test
  void aFormOnTheRouteStillLosesItsPassword() {
    fixture.send("in/a", "id=1&password=a b");
    assertThat(fixture.store.deadLetters().get(0).payload()).asString(UTF_8).isEqualTo("&id=1");
  }

  @Test
  void aLineHasAtMostTenThousandNamesAndAShortMeasurement() {
    String fields =
        IntStream.range(0, 10_000).mapToObj(i -> "f" + i + "=1").collect(Collectors.joining(","));
    fixture.send("in/a", "m".repeat(1024) + " " + fields);
    assertThat(fixture.records()).hasSize(1);
    assertThat(RouteFixture.reason(fixture.send("in/a", "m,t=1 " + fields))).contains("10000");
    assertThat(RouteFixture.reason(fixture.send("in/a", "m".repeat(1025) + " v=1")))
        .contains("1024");
  }

  @Test
  void mistakenKeysStopTheStart() {
    assertThatThrownBy(() -> fixture.route("format: influx, precision: d"))
        .hasMessageContaining("ns, us, ms, s, m, h");
    assertThatThrownBy(() -> fixture.route("format: influx, measurement_column: Time"))
        .hasMessageContaining("name another");
    assertThatThrownBy(() -> fixture.route("format: csv, precision: s"))
        .hasMessageContaining("format: influx");
  }

  /** Escapes as Telegraf does. Its names cannot end in a backslash or hold a line break. */
  @Test
  void anyEscapedTextComesBackAsItWas() throws Exception {
    fixture.route("format: influx, measurement_column: m");
    Random random = new Random(SEED);
    for (int round = 0; round < 500; round++) {
      String name = "a" + text(random, " ,=\\\"#é") + "z";
      String string = text(random, " ,=\\\"#é\r\n");
      String escaped = name.replaceAll("[ ,=]", "\\\\$0");
      String line =
          "%s,t%1$s=%1$s f%1$s=\"%s\"".formatted(escaped, string.replaceAll("[\\\\\"]", "\\\\$0"));
      fixture.send("in/a", line);

      List<QueuedRecord> records = fixture.records();
      StringBuilder found = new StringBuilder();
      JsonSlice.of(records.get(records.size() - 1).payload())
          .forEach((key, value) -> found.append(key).append('|').append(value.text()).append('|'));
      assertThat(found.toString())
          .as("seed %d, line %s", SEED, line)
          .isEqualTo("time|null|m|%s|t%1$s|%1$s|f%1$s|%s|", name, string);
    }
  }

  private static String text(Random random, String alphabet) {
    return random
        .ints(random.nextInt(6), 0, alphabet.length())
        .mapToObj(index -> alphabet.substring(index, index + 1))
        .collect(Collectors.joining());
  }
}
