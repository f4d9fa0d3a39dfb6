package io.headwater.zerobus.delivery;

import static io.headwater.zerobus.delivery.DeliveryFixture.TABLE;
import static io.headwater.zerobus.delivery.DeliveryFixture.records;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Await;
import io.headwater.zerobus.standin.TokenAnswer;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The queue and the forwarder in front of a metered destination, as its tables change between Arrow
 * and JSON.
 */
@Tag("slow")
@ExtendWith(VertxExtension.class)
class TransportSwitchingTest {
  private DeliveryFixture delivery;
  private ZerobusStandIn standIn;

  @BeforeEach
  void start(Vertx vertx) {
    delivery = new DeliveryFixture(vertx);
    standIn = delivery.standIn;
  }

  @AfterEach
  void close() {
    delivery.close();
  }

  @Test
  void theSameRowsArriveAsArrowAndAsJson() throws Exception {
    String other = "main.iot.other";
    String columns =
        "b BOOLEAN, i INT, f FLOAT, d DOUBLE, s STRING, bin BINARY, day DATE, at TIMESTAMP, v"
            + " VARIANT, list ARRAY<BIGINT>, m MAP<STRING,DOUBLE>, st STRUCT<x:SMALLINT,y:STRING>";
    standIn.table(TABLE, columns).table(other, columns + ", price DECIMAL(9,2)");
    List<String> records =
        List.of(
            """
            {"b":true,"i":"7","f":0.1,"d":1e-7,"s":"Zoë 🌡","bin":"AAH/","day":"2024-02-29",\
            "at":"2024-02-29T12:00:00.5+01:00","v":{"k":[1,2.5,null,"x"]},"list":[1,-3],\
            "m":{"a":1.5},"st":{"x":-2,"y":""}}\
            """,
            "{\"s\":null,\"list\":[],\"m\":{},\"st\":{},\"v\":\"text\"}");
    delivery.send(TABLE, records);
    delivery.send(other, records);
    forward();
    delivery.awaitDrained();
    assertThat(standIn.rows(TABLE)).hasSize(2).allMatch(StoredRow::isArrow);
    assertThat(standIn.rows(other)).noneMatch(StoredRow::isArrow);
    assertThat(standIn.values(TABLE)).isEqualTo(standIn.values(other));
  }

  @Test
  void rowsConfirmedInsideABatchAreNotSentAgainAsJson() throws Exception {
    List<String> records = new ArrayList<>(records(0, 20));
    records.add(3, "{\"n\":\"unfit\"}");
    records.add(15, "{\"n\":\"unfit\"}");
    standIn.failArrowStreamAtRow(7, GrpcStatus.INVALID_ARGUMENT, "No more");
    delivery.send(TABLE, records);
    forward();
    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE)).isEqualTo(records(0, 20));
    assertThat(standIn.rows(TABLE).stream().filter(StoredRow::isArrow)).hasSize(7);
    assertThat(delivery.store.counts().delivered()).isEqualTo(20);
    assertThat(delivery.store.counts().deadLetters()).isEqualTo(2);
  }

  @Test
  void aRefusedSchemaIsReadAgainAndKeepsItsTableOnArrow() throws Exception {
    standIn.table(TABLE, "n BIGINT, old STRING");
    delivery.send(TABLE, records(0, 1));
    forward();
    delivery.awaitDrained();
    standIn.table(TABLE, "n BIGINT");
    standIn.failStreams(GrpcStatus.UNAVAILABLE, "Restarting");
    delivery.send(TABLE, records(1, 2));
    delivery.awaitDrained();
    assertThat(standIn.rows(TABLE)).hasSize(2).allMatch(StoredRow::isArrow);
    assertThat(standIn.counts().arrowCalls()).isEqualTo(3);
  }

  @Test
  void withHiddenTagsTheRescueColumnActsAsItDoesForJson() throws Exception {
    standIn.table(TABLE, "n BIGINT, rest VARIANT RESCUE");
    standIn.answerTags(new TokenAnswer(403, "{}"));
    delivery.send(TABLE, List.of("{\"n\":1,\"rest\":5}", "{\"n\":2,\"z\":1}"));
    delivery.forward("link: metered", "flush_period: 1ms", "batch_records: 1");
    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE)).containsExactly("{\"n\":2,\"z\":1}");
    assertThat(delivery.store.counts().deadLetters()).isEqualTo(1);
  }

  /** Only a reset can lose an ack, so without resets every row must arrive exactly once. */
  @ParameterizedTest
  @CsvSource({"1, false", "3, true"})
  void losesNothingAndKeepsOrder(long seed, boolean resets) throws Exception {
    Random random = new Random(seed);
    standIn.table(TABLE, "n BIGINT, pad STRING, rest VARIANT RESCUE");
    standIn.ackDelay(Duration.ofMillis(2));
    standIn.arrowRowsPerAck(1 + random.nextInt(9));
    standIn.refuseArrowRows(json -> json.startsWith("{\"n\":700,"));
    forward();
    int sent = 0;
    while (sent < 1400) {
      int first = sent;
      sent += 1 + random.nextInt(80);
      delivery.send(
          TABLE, IntStream.range(first, sent).mapToObj(TransportSwitchingTest::padded).toList());
      switch (random.nextInt(resets ? 6 : 5)) {
        case 0 -> standIn.rotateStreams(Duration.ofMillis(random.nextInt(2) * 500 + 1));
        case 1 -> standIn.failArrowStreamAtRow(1 + random.nextInt(99), GrpcStatus.UNAVAILABLE, "");
        case 2 -> standIn.expireTokens();
        case 5 -> {
          standIn.down();
          standIn.up();
        }
        default -> {}
      }
      Await.until("most rows have gone", () -> delivery.store.counts().queued() < 100);
    }
    delivery.awaitDrained();
    List<StoredRow> rows = standIn.rows(TABLE);
    List<Integer> numbers =
        rows.stream().map(row -> new JsonObject(row.json()).getInteger("n")).toList();
    assertThat(resets ? numbers.stream().distinct().toList() : numbers)
        .isEqualTo(IntStream.range(0, sent).boxed().toList());
    assertThat(delivery.store.counts().deadLetters()).isZero();
    long returns =
        IntStream.range(1, rows.size())
            .filter(i -> rows.get(i).isArrow() && !rows.get(i - 1).isArrow())
            .count();
    assertThat(returns).isPositive();
  }

  /** Large, so that a stay on JSON ends by its bytes. One needs the rescue column. */
  private static String padded(int n) {
    return "{\"n\":%d,\"pad\":\"%s\"%s}".formatted(n, "x".repeat(2000), n == 150 ? ",\"z\":1" : "");
  }

  private void forward() throws Exception {
    delivery.forward(
        "link: metered", "flush_period: 1ms", "max_backoff: 20ms", "batch_records: 30");
  }
}
