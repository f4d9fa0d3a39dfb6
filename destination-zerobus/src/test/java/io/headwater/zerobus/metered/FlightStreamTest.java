package io.headwater.zerobus.metered;

import static io.headwater.zerobus.ZerobusFixture.TABLE;
import static io.headwater.zerobus.ZerobusFixture.eventually;
import static io.headwater.zerobus.ZerobusFixture.failure;
import static io.headwater.zerobus.ZerobusFixture.result;
import static io.headwater.zerobus.metered.MeteredFixture.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.DeliveryFailure.Reopen;
import io.headwater.core.destination.TableStream;
import io.headwater.core.destination.TableStream.PartialAck;
import io.headwater.core.model.TableName;
import io.headwater.zerobus.ZerobusFixture;
import io.headwater.zerobus.standin.TokenAnswer;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.standin.ZerobusStandIn.StoredRow;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A metered destination's streams, one call at a time. */
class FlightStreamTest {
  private final ZerobusStandIn standIn =
      ZerobusStandIn.start().table(TABLE.name(), MeteredFixture.COLUMNS + ", rest VARIANT RESCUE");
  private final MeteredFixture rig = new MeteredFixture(standIn.settings());

  @AfterEach
  void close() {
    rig.close();
    standIn.close();
  }

  @Test
  void keepsItsConnectionAndEachTablesToken() {
    TableName other = new TableName("main.iot.other");
    standIn.table(other.name(), MeteredFixture.COLUMNS);
    for (int id = 1; id <= 3; id++) {
      for (TableName table : List.of(TABLE, other)) {
        TableStream stream = rig.open(table);
        assertThat(result(stream.send(rows(id, id)))).isEmpty();
        stream.close();
      }
    }
    eventually(() -> standIn.counts().streamsOpen() == 0);
    assertThat(ways()).containsExactly(true, true, true);
    assertThat(standIn.counts().endpointConnections()).isEqualTo(1);
    assertThat(standIn.counts().tokensMinted()).as("with the one for schemas").isEqualTo(3);
    assertThat(rig.way().name()).isEqualTo("arrow");
  }

  @Test
  void renewsATokenThatIsRefusedOrAboutToExpire() {
    rig.open();
    standIn.expireTokens();
    standIn.tokenLifetime(Duration.ofSeconds(2));
    rig.open();
    assertThat(standIn.counts().arrowCalls()).isEqualTo(3);
    standIn.tokenLifetime(Duration.ofHours(1));
    eventually(
        () -> {
          rig.open().close();
          return standIn.counts().tokensMinted() == 4;
        });
    assertThat(standIn.counts().arrowCalls() - standIn.counts().arrowStreamsOpened()).isEqualTo(1);
  }

  @Test
  void saysHowMuchOfAFailedBatchIsConfirmed() {
    standIn.failArrowStreamAtRow(13, GrpcStatus.INTERNAL, "Failed");
    TableStream stream = rig.open();
    CompletableFuture<?> whole = stream.send(rows(1, 10));
    assertThat(failure(stream.send(rows(11, 20))).isRoutine()).isFalse();
    assertThat(whole).isCompleted();
    assertThat(stream.partialAck()).isEqualTo(new PartialAck(11, 13, 3));
  }

  @Test
  void sendsNothingAfterTheRotationSignalAndEndsOnceDrained() {
    TableStream stream = rig.open();
    standIn.holdAcks();
    CompletableFuture<?> before = stream.send(rows(1, 2));
    eventually(() -> standIn.counts().batchesReceived() == 1);
    standIn.rotateStreams(Duration.ofMinutes(1));
    // The connection is ordered, so the signal has arrived once another stream is ready.
    rig.open();
    CompletableFuture<?> after = stream.send(rows(3, 4));
    standIn.releaseAcks();
    assertThat(failure(after).isRoutine()).isTrue();
    assertThat(before).isCompleted();
    eventually(() -> standIn.counts().streamsOpen() == 1);
    assertThat(standIn.counts().batchesReceived()).isEqualTo(1);
  }

  @Test
  void drainsBeforeARowForTheRescueColumnAndReturnsDrained() {
    TableStream arrow = rig.open();
    standIn.holdAcks();
    CompletableFuture<?> before = arrow.send(rows(1, 1));
    CompletableFuture<?> odd = arrow.send(ZerobusFixture.rows("{\"id\":2,\"extra\":1}"));
    CompletableFuture<?> after = arrow.send(rows(3, 3));
    eventually(() -> standIn.counts().batchesReceived() == 1);
    standIn.releaseAcks();
    assertThat(failure(after)).isSameAs(failure(odd)).matches(DeliveryFailure::isRoutine);
    assertThat(before).isCompleted();
    assertThat(rig.way().name()).isEqualTo("json");

    TableStream json = rig.open();
    result(json.send(ZerobusFixture.rows("{\"id\":2,\"extra\":1}")));
    standIn.holdAcks();
    CompletableFuture<?> last =
        json.send(ZerobusFixture.rows("{\"id\":3,\"name\":\"" + "x".repeat(300_000) + "\"}"));
    CompletableFuture<?> next = json.send(rows(4, 4));
    assertThat(next).isNotDone();
    standIn.releaseAcks();
    assertThat(failure(next).isRoutine()).isTrue();
    assertThat(last).isCompleted();

    result(rig.open().send(rows(4, 4)));
    assertThat(ways()).containsExactly(true, false, false, true);
    assertThat(rig.way().name()).isEqualTo("arrow");
  }

  @Test
  void sendsAHiddenSchemaAndDecimalsAsJson() {
    result(result(rig.destination.open(TABLE, null)).send(rows(1, 1)));
    assertThat(rig.way().reason()).contains("hidden");
    standIn.table(TABLE.name(), MeteredFixture.COLUMNS + ", price DECIMAL(9,2)");
    assertThat(failure(rig.opening()).isRoutine()).isTrue();
    result(rig.open().send(rows(2, 2)));
    assertThat(rig.way().reason()).contains("price", "DECIMAL");
    assertThat(ways()).containsExactly(false, false);
    assertThat(standIn.counts().arrowCalls()).isZero();
  }

  @ParameterizedTest
  @EnumSource(names = {"UNIMPLEMENTED", "INVALID_ARGUMENT", "FAILED_PRECONDITION"})
  void goesByTheSdkAfterARefusal(GrpcStatus status) {
    standIn.refuseArrow(status, "Not here, Bearer abcdefghijkl");
    assertThat(failure(rig.opening()).reopen()).isEqualTo(Reopen.WITH_NEW_SCHEMA);
    result(rig.open().send(rows(1, 1)));
    assertThat(ways()).containsExactly(false);
    assertThat(rig.way().reason()).contains(status.name(), "Not here").doesNotContain("abcdef");
  }

  @Test
  void blamesNoRowOfABatchThatIsRefused() {
    standIn.refuseArrowRows(json -> true);
    DeliveryFailure failure = failure(rig.open().send(rows(1, 1)));
    assertThat(failure.isRoutine()).isTrue();
    assertThat(failure.problem().kind()).isEqualTo(DeliveryFailure.Kind.PASSING);
    result(rig.open().send(rows(1, 1)));
    assertThat(ways()).containsExactly(false);
  }

  @Test
  void leavesArrowForFaultsOnlyIfJsonWorks() {
    standIn.refuseOpens(GrpcStatus.INTERNAL, "Failed");
    failOpens(4, Problem.OTHER);
    assertThat(standIn.counts().arrowCalls()).as("the fourth was JSON").isEqualTo(3);
    assertThat(rig.way()).isNull();
    standIn.heal();
    standIn.refuseArrow(GrpcStatus.INTERNAL, "Failed");
    failOpens(3, Problem.OTHER);
    assertThat(failure(rig.opening()).isRoutine()).as("the probe").isTrue();
    assertThat(failure(rig.opening()).isRoutine()).as("Arrow once more").isTrue();
    result(rig.open().send(rows(1, 1)));
    assertThat(rig.way().reason()).contains("keep failing", "INTERNAL");
  }

  @Test
  void staysOnArrowWhenAnOutageEndsJustAsJsonIsTried() {
    standIn.refuseOpens(GrpcStatus.INTERNAL, "Failed");
    failOpens(3, Problem.OTHER);
    standIn.heal();
    assertThat(failure(rig.opening()).isRoutine()).isTrue();
    result(rig.open().send(rows(1, 1)));
    assertThat(ways()).containsExactly(true);
    assertThat(rig.way().name()).isEqualTo("arrow");
    eventually(() -> standIn.counts().streamsOpen() == 1);
  }

  @Test
  void staysOnArrowThroughAFailedSignInThrottlingAndADeadLink() {
    rig.schema(TABLE);
    standIn.answerTokens(TokenAnswer.WRONG_CREDENTIALS);
    failOpens(5, Problem.CREDENTIALS);
    standIn.heal();
    standIn.refuseArrow(GrpcStatus.UNAUTHENTICATED, "Who?");
    failOpens(5, Problem.CREDENTIALS);
    standIn.refuseArrow(GrpcStatus.RESOURCE_EXHAUSTED, "Slow down");
    failOpens(5, Problem.THROTTLED);
    standIn.refuseArrow(GrpcStatus.UNAVAILABLE, "Restarting");
    failOpens(5, Problem.UNREACHABLE);
    standIn.down();
    failOpens(5, Problem.UNREACHABLE);
    standIn.heal();
    result(rig.open().send(rows(1, 1)));
    assertThat(ways()).containsExactly(true);
  }

  private void failOpens(int times, Problem problem) {
    for (int i = 0; i < times; i++) {
      DeliveryFailure failure = failure(rig.opening());
      assertThat(failure.problem()).as(failure.detail()).isEqualTo(problem);
      assertThat(failure.isRoutine()).isFalse();
    }
  }

  /** Whether each stored row came as Arrow. */
  private List<Boolean> ways() {
    return standIn.rows(TABLE.name()).stream().map(StoredRow::isArrow).toList();
  }
}
