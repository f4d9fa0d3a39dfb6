package io.headwater.zerobus.delivery;

import static io.headwater.zerobus.delivery.DeliveryFixture.TABLE;
import static io.headwater.zerobus.delivery.DeliveryFixture.records;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.model.TableName;
import io.headwater.core.queue.RecordCounts;
import io.headwater.core.testing.Await;
import io.headwater.core.text.Sizes;
import io.headwater.zerobus.standin.TokenAnswer;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.vertx.core.Vertx;
import io.vertx.junit5.VertxExtension;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When schemas are read, and what the forwarder does with and without them. */
@Tag("slow")
@ExtendWith(VertxExtension.class)
class SchemaRefreshTest {
  private static final TableName NAME = new TableName(TABLE);
  private static final String NEW_COLUMN = "{\"added\":\"x\"}";

  private DeliveryFixture delivery;
  private ZerobusStandIn standIn;

  @BeforeEach
  void open(Vertx vertx) {
    delivery = new DeliveryFixture(vertx);
    standIn = delivery.standIn;
  }

  @AfterEach
  void close() {
    delivery.close();
  }

  @Test
  void unfitRowsCostNoStream() throws Exception {
    List<String> sent = new ArrayList<>(records(0, 5000));
    for (int n = 7; n < 5000; n += 50) {
      sent.set(n, "{\"n\":\"72F\"}");
    }
    delivery.forward("batch_records: 500");
    delivery.send(TABLE, sent.subList(0, 2500));
    delivery.awaitDrained();
    deliver(sent.subList(2500, 5000).toArray(String[]::new));

    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(5000, 4900, 0, 100, 0));
    assertThat(delivery.rows(TABLE))
        .isEqualTo(sent.stream().filter(row -> !row.contains("F")).toList());
    assertThat(delivery.store.deadLetters())
        .hasSize(100)
        .allSatisfy(letter -> assertThat(letter.reason()).contains("'n'", "72F", "BIGINT"));
    assertThat(standIn.counts().streamsOpened()).isEqualTo(1);
    assertThat(standIn.schemaRequests()).isEqualTo(2);
    assertThat(standIn.counts().tokensMinted()).isEqualTo(2);
  }

  @Test
  void aTrickleOfUnfitRowsSharesItsRefreshes() throws Exception {
    delivery.forward("flush_period: 0ms");
    deliver("{\"n\":0}");
    long began = System.nanoTime();
    Await.until(
        "forty are sent",
        () -> {
          delivery.send(TABLE, List.of(NEW_COLUMN, "{\"n\":1}"));
          return delivery.store.counts().accepted() > 80;
        });
    delivery.awaitDrained();
    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(81, 41, 0, 40, 0));
    assertThat((long) standIn.schemaRequests())
        .isLessThanOrEqualTo(2 + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - began) / 2);
  }

  @Test
  void aNewColumnIsSeenBeforeARowIsCalledUnfitAndGetsANewStream() throws Exception {
    delivery.forward();
    deliver("{\"n\":0}");
    standIn.table(TABLE, "n BIGINT, added STRING");
    deliver(NEW_COLUMN);
    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(2, 2, 0, 0, 0));
    assertThat(standIn.counts().streamsOpened()).isEqualTo(2);
    assertThat(standIn.counts().batchesReceived()).isEqualTo(2);
  }

  @Test
  void aRejectionRefreshesTheSchema() throws Exception {
    delivery.forward("idle_timeout: 50ms");
    deliver("{\"n\":0}");
    Await.until("the stream is closed", () -> standIn.counts().streamsOpen() == 0);
    standIn.table(TABLE, "n STRING");
    deliver("{\"n\":1}");
    assertThat(delivery.rows(TABLE)).containsExactly("{\"n\":0}", "{\"n\":\"1\"}");
  }

  @Test
  void theKeptSchemaServesAfterARestartButCallsNoRowUnfit() throws Exception {
    delivery.forward();
    deliver("{\"n\":0}");
    delivery.stopForwarding();
    delivery.store.restart();
    standIn.answerSchemas(TokenAnswer.SERVER_ERROR);
    standIn.table(TABLE, "n BIGINT, added STRING");
    delivery.forward("max_backoff: 100ms");
    deliver("{\"N\":1.0}");

    delivery.send(TABLE, List.of(NEW_COLUMN));
    Await.until("it is held", () -> delivery.problem(TABLE) == DeliveryFailure.Problem.OTHER);
    assertThat(delivery.store.counts()).isEqualTo(new RecordCounts(3, 2, 1, 0, 0));
    standIn.heal();
    delivery.awaitDrained();
    assertThat(delivery.rows(TABLE)).containsExactly("{\"n\":0}", "{\"n\":1}", NEW_COLUMN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          500 | {}                | OTHER
          429 | {}                | THROTTLED
          401 | {}                | CREDENTIALS
          404 | {}                | TABLE
          302 | {}                | INTERCEPTED
          403 | <html>No</html>   | INTERCEPTED
          200 | <html>Hi</html>   | INTERCEPTED
          200 | {"columns":[7]}   | INTERCEPTED
          """)
  void holdsWhileNoSchemaIsKnown(int status, String body, DeliveryFailure.Problem problem)
      throws Exception {
    standIn.answerSchemas(new TokenAnswer(status, body));
    delivery.forward("max_backoff: 50ms");
    delivery.send(TABLE, records(0, 1));
    Await.until("it is held", () -> delivery.problem(TABLE) != null);
    assertThat(delivery.problem(TABLE)).isEqualTo(problem);
    assertThat(standIn.counts().streamsOpened()).isZero();
    standIn.heal();
    delivery.awaitDrained();
  }

  @Test
  void anOversizeReplyIsRefused() throws Exception {
    standIn.answerSchemas(new TokenAnswer(200, " ".repeat(5 * Sizes.MB)));
    delivery.forward();
    assertThatThrownBy(() -> delivery.forwarder.schemas().refresh(NAME).join())
        .hasMessageContaining("more than 4MB");
  }

  @Test
  void whenTheRefreshIsRefusedZerobusJudgesWhatDoesNotFit() throws Exception {
    delivery.forward("idle_timeout: 50ms");
    deliver("{\"n\":0}");
    standIn.hideSchemas();
    standIn.table(TABLE, "n BIGINT, added STRING");
    deliver("{\"N\":1,\"added\":\"x\"}", "{\"n\":\"72F\"}");
    assertThat(delivery.rows(TABLE)).containsExactly("{\"n\":0}", "{\"n\":1,\"added\":\"x\"}");
    assertThat(delivery.store.deadLetters())
        .singleElement()
        .satisfies(letter -> assertThat(letter.reason()).contains("4044"));
  }

  @Test
  void aRescueTagThatIsNotShownRefusesNoRow() throws Exception {
    standIn.table(TABLE, "n BIGINT, rest VARIANT RESCUE");
    standIn.answerTags(new TokenAnswer(403, "{}"));
    delivery.forward();
    deliver(NEW_COLUMN);
    assertThat(delivery.rows(TABLE)).containsExactly(NEW_COLUMN);
  }

  @Test
  void theTimerWatchesATableWithDeadLettersAndLeavesAnIdleOneAlone() throws Exception {
    TableName idle = new TableName("main.iot.idle");
    standIn.table(idle.name(), "n BIGINT");
    delivery.forward();
    delivery.send(idle.name(), records(0, 1));
    deliver(NEW_COLUMN);
    delivery.stopForwarding();
    delivery.forward("schema_refresh: 100ms");
    List<TableName> changed = new CopyOnWriteArrayList<>();
    delivery.forwarder.schemas().onChange(changed::add);

    standIn.table(idle.name(), "n STRING").table(TABLE, "added STRING");
    int before = standIn.schemaRequests();
    Await.until("several rounds have passed", () -> standIn.schemaRequests() > before + 4);
    assertThat(changed).containsExactly(NAME);
    assertThat(delivery.forwarder.schemas().kept(NAME).ddl()).isEqualTo("added STRING");
  }

  private void deliver(String... rows) {
    delivery.send(TABLE, List.of(rows));
    delivery.awaitDrained();
  }
}
