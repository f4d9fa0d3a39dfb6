package io.headwater.core.fit;

import static io.headwater.core.testing.RouteFixture.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.clock.ClockHistory;
import io.headwater.core.clock.MachineClock;
import io.headwater.core.destination.RelayedTimes;
import io.headwater.core.destination.Row;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Header;
import io.headwater.core.model.Protocol;
import io.headwater.core.model.Sender;
import io.headwater.core.model.SystemColumn;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.ColumnType.Scalar;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.shape.Shaper;
import io.headwater.core.testing.MemoryFixture;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** What the headers that a Zerobus stream gives its records do to their rows. */
class StreamHeadersTest {
  private static final String TABLE = "main.iot.t";
  private static final TableSchema GROWING = TableSchema.growing(List.of());
  private static final ColumnType PART =
      new ColumnType.Struct(List.of(column("at", Scalar.TIMESTAMP), column("v", Scalar.VARIANT)));
  private static final Header TYPES =
      DeclaredTypes.header(
          List.of(
              column("ts", Scalar.TIMESTAMP),
              column("wall", Scalar.TIMESTAMP_NTZ),
              column("amount", new ColumnType.Decimal(153, 2)),
              column("parts", new ColumnType.ArrayOf(PART, true)),
              column("byDay", new ColumnType.MapOf(Scalar.DATE, Scalar.VARIANT, true))));
  private static final String TYPED =
      "{'n':1,'ts':'1970-01-01T00:20:00Z','wall':'1970-01-01T00:00:01','amount':1.50,"
          + "'parts':[{'at':'1970-01-01T00:00:02Z','v':'\\'7\\''},{'v':[1]}],"
          + "'byDay':{'1970-01-03':'null'}}";
  private static final String RELAYED = "{'HW_GATEWAY':'edge','hw_received_at':5,'hw_route':null}";

  @Test
  void aHiddenTableGetsZerobussEncoding() throws Exception {
    assertThat(text(row(Protocol.GRPC, TYPES, TYPED, null)))
        .isEqualTo(
            "{'n':1,'ts':1200000000,'wall':1000000,'amount':'1.50',"
                + "'parts':[{'at':2000000,'v':'\\'7\\''},{'v':'[1]'}],'byDay':{'2':'null'}}");
  }

  @Test
  void aGrowingTableGetsTimestampsAndPlainVariants() throws Exception {
    Row row = row(Protocol.GRPC, TYPES, TYPED, GROWING);
    assertThat(text(row))
        .isEqualTo(
            "{'n':1,'ts':1200000000,'wall':'1970-01-01T00:00:01','amount':1.50,"
                + "'parts':[{'at':'1970-01-01T00:00:02Z','v':'7'},{'v':[1]}],"
                + "'byDay':{'1970-01-03':null}}");
    assertThat(row.timestampFields()).containsExactly("ts");
  }

  @Test
  void aTrustedGatewayKeepsTheSystemColumnsThatItFilled() throws Exception {
    SystemColumn[] wanted = {
      SystemColumn.HW_GATEWAY, SystemColumn.HW_RECEIVED_AT, SystemColumn.HW_ROUTE
    };
    Row row = row(Protocol.GRPC, RelayedColumns.HEADER, RELAYED, GROWING, wanted);
    assertThat(text(row)).isEqualTo("{'HW_GATEWAY':'edge','hw_received_at':5,'hw_route':''}");
    assertThat(row.timestampFields()).containsExactly("hw_received_at");
  }

  @Test
  void aGatewaysTimesArriveAsTimesInMicroseconds() throws Exception {
    Header any = Header.of("h", "");
    byte[] json = json(" {'ts':1200000000}").getBytes(UTF_8);
    String sent = new String(RelayedTimes.write(new Row(json, Set.of("ts"))), UTF_8);
    TableSchema fixed = TableSchema.fixed(List.of(column("ts", Scalar.TIMESTAMP)), null);
    assertThat(text(row(Protocol.GRPC, any, sent, fixed))).isEqualTo("{'ts':1200000000}");
    assertThat(row(Protocol.GRPC, any, sent, GROWING).timestampFields()).containsExactly("ts");
    assertThat(text(row(Protocol.KAFKA, any, sent, GROWING))).startsWith("{':times':['ts'],");

    byte[] empty = RelayedTimes.write(new Row(json("{ }").getBytes(UTF_8), Set.of("ts")));
    assertThat(text(RelayedTimes.read(new Row(empty, Set.of())))).isEqualTo("{ }");
    for (String other : List.of("{':times':[1]}", "{'n':1,':times':['n']}")) {
      assertThat(text(row(Protocol.GRPC, any, other, GROWING))).isEqualTo(other);
    }
  }

  @Test
  void aSenderThatChoosesItsHeadersGainsNothingByThem() throws Exception {
    assertThat(text(row(Protocol.KAFKA, TYPES, TYPED, null))).isEqualTo(TYPED);
    Row row = row(Protocol.KAFKA, RelayedColumns.HEADER, RELAYED, null, SystemColumn.HW_GATEWAY);
    assertThat(text(row)).contains("'hw_gateway':'hub'").doesNotContain("edge");
  }

  private static Row row(
      Protocol protocol, Header header, String record, TableSchema table, SystemColumn... filled)
      throws Exception {
    try (MemoryFixture store = new MemoryFixture()) {
      Intake intake = store.ingest().begin(new Sender(protocol, "site"));
      intake.add(new Message(TABLE, TABLE, List.of(header), json(record).getBytes(UTF_8)));
      intake.commit().join();
      ClockHistory clock = ClockHistory.open(MachineClock.system(), store.queue());
      GatewayIdentity hub = new GatewayIdentity("hub", UUID::randomUUID, Set.of(filled));
      return new RowMaker(Shaper.of(List.of()), clock, hub, null)
          .make(store.records(TABLE).get(0), table);
    }
  }

  private static String text(Row row) {
    return new String(row.json(), UTF_8).replace('"', '\'');
  }

  private static Column column(String name, ColumnType type) {
    return new Column(name, type, true);
  }
}
