package io.headwater.core.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.Row;
import io.headwater.core.fit.GatewayIdentity;
import io.headwater.core.fit.RowMaker;
import io.headwater.core.format.json.JsonFormat;
import io.headwater.core.format.registry.Formats;
import io.headwater.core.ingest.Message;
import io.headwater.core.ingest.MessagePreview;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.QueuedRecord;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.route.Route;
import io.headwater.core.route.Router;
import io.headwater.core.route.decode.PayloadDecoder;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.Shaper;
import io.headwater.core.shape.UnfitException;
import io.headwater.core.testing.RouteFixture;
import io.headwater.core.text.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Any bytes give rows or a reason. The first byte picks a route and the second a table. A normal
 * build replays the seeds; with {@code JAZZER_FUZZ=1} it fuzzes.
 */
@Tag("slow")
class PayloadFuzzTest {
  private static final List<String> ROUTES =
      List.of(
          "format: json",
          "split: r, flatten: true, device: d, filter: {d: '*'}, time_zone: Europe/Berlin",
          "split: false, pick: value.0, rename: {r.a: x}, keep: {value.1.d: k}, drop_unknown: true",
          "time_field: t, time_unit: ms, time_pattern: 'dd/MM/yyyy HH:mm', time_zone: UTC, drop:"
              + " r.b",
          "format: raw",
          "format: csv, flatten: true",
          "format: csv, decimal_mark: ','",
          "format: cbor",
          "format: senml",
          "format: sparkplug",
          "format: influx",
          "format: influx, precision: s, measurement_column: d, flatten: true");
  private static final List<Column> COLUMNS =
      List.of(
          column("t", Scalar.TIMESTAMP),
          column("l", Scalar.TIMESTAMP_NTZ),
          column("y", Scalar.DATE),
          column("n", Scalar.BIGINT),
          column("i", Scalar.TINYINT),
          column("f", Scalar.FLOAT),
          column("b", Scalar.BINARY),
          column("o", Scalar.BOOLEAN),
          column("d", Scalar.STRING),
          column("v", Scalar.VARIANT),
          column("e", new ColumnType.Decimal(10, 2)),
          column(
              "r",
              new ColumnType.ArrayOf(
                  new ColumnType.Struct(List.of(new Column("a", Scalar.INT, false))), false)),
          column("m", new ColumnType.MapOf(Scalar.STRING, Scalar.TIMESTAMP, true)),
          column("time", Scalar.TIMESTAMP),
          column("value", Scalar.DOUBLE),
          column("hw_sequence", Scalar.STRING),
          column("rest", Scalar.VARIANT));
  private static final List<TableSchema> SCHEMAS =
      Arrays.asList(
          TableSchema.fixed(COLUMNS, "rest"),
          TableSchema.fixed(COLUMNS, null),
          TableSchema.growing(List.of("hw_id")),
          null);
  private static final TableName TABLE = new TableName(RouteFixture.TABLE);

  private static List<Route> routes;

  @BeforeAll
  static void loadRoutes(@TempDir Path directory) throws IOException, ConfigException {
    StringBuilder config = new StringBuilder("routes:\n");
    for (int i = 0; i < ROUTES.size(); i++) {
      config.append("  - {match: 'in%d/#', table: %s, %s}\n".formatted(i, TABLE, ROUTES.get(i)));
    }
    routes =
        RouteFixture.routesIn(
            Files.writeString(directory.resolve("headwater.yaml"), config), Formats.BUILT_IN);
  }

  static Stream<Arguments> seeds() {
    byte[] row =
        RouteFixture.json(
                "{'t':'2026-03-04T07:15:09+01:00','l':1772608509,'y':'2026-03-04','N':'7','i':1.0,'f':'1e3','b':'AA==','o':'true','d':{},'v':[nan],'e':1.5,'r':[{'a':1}],'m':{'k':1772608509.5}}")
            .getBytes(UTF_8);
    Stream<byte[]> others = AnyBytesTest.samples().map(sample -> (byte[]) sample.get()[1]);
    return Stream.concat(Stream.of(row), others)
        .flatMap(
            payload ->
                IntStream.rangeClosed(0, ROUTES.size())
                    .mapToObj(
                        route ->
                            Arguments.of(
                                (Object)
                                    ByteBuffer.allocate(payload.length + 2)
                                        .put((byte) route)
                                        .put((byte) (route + payload.length))
                                        .put(payload)
                                        .array())));
  }

  @MethodSource("seeds")
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @FuzzTest(maxDuration = "10m")
  void anyBytesGiveRowsOrAReason(byte[] input) {
    if (input == null || input.length < 2) {
      return;
    }
    // One past the last route is a sender that names its table.
    int route = (input[0] & 0xFF) % (ROUTES.size() + 1);
    List<Route> chosen = route < ROUTES.size() ? List.of(routes.get(route)) : List.of();
    Message message =
        new Message(
            "in" + route + "/spBv1.0/g/NBIRTH/n",
            chosen.isEmpty() ? TABLE.name() : null,
            List.of(),
            Arrays.copyOfRange(input, 2, input.length));
    RowMaker maker =
        new RowMaker(
            Shaper.of(chosen),
            ClockHistory.unsaved(MachineClock.system()),
            new GatewayIdentity("gateway", () -> new UUID(0, 0), Set.of()),
            null);
    try {
      for (QueuedRecord record :
          MessagePreview.of(new Router(chosen, null), Limits.DEFAULTS, RouteFixture.SENDER, message)
              .records()) {
        requireObject(maker.make(record, SCHEMAS.get(input[1] & 3)));
      }
    } catch (Refusal | UnfitException why) {
      assertThat(why.getMessage()).isNotBlank().doesNotContain("\n", "the gateway failed");
    }
  }

  private static void requireObject(Row row) {
    try {
      new PayloadDecoder(Sizes.MB, Sizes.MB, 1000).requireRecord(JsonFormat.JSON, row.json());
    } catch (Refusal why) {
      throw new AssertionError(new String(row.json(), UTF_8), why);
    }
  }

  private static Column column(String name, ColumnType type) {
    return new Column(name, type, true);
  }
}
