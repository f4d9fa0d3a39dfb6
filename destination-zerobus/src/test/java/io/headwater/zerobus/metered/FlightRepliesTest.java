package io.headwater.zerobus.metered;

import static io.headwater.zerobus.ZerobusFixture.TABLE;
import static io.headwater.zerobus.ZerobusFixture.failure;
import static io.headwater.zerobus.ZerobusFixture.result;
import static io.headwater.zerobus.metered.MeteredFixture.rows;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.TableStream;
import io.headwater.zerobus.standin.ZerobusStandIn;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The Flight client against an endpoint that answers as no stand-in would. */
class FlightRepliesTest {
  private static final String READY = "{\"ack_up_to_offset\":-1,\"ack_up_to_records\":0}";
  private static final String ACK = "{\"ack_up_to_offset\":0,\"ack_up_to_records\":2}";
  private static Vertx vertx;
  private static ZerobusStandIn workspace;

  private final AtomicInteger connections = new AtomicInteger();
  private MeteredFixture rig;

  @BeforeAll
  static void start() {
    vertx = Vertx.vertx();
    workspace = ZerobusStandIn.start().table(TABLE.name(), MeteredFixture.COLUMNS);
  }

  @AfterAll
  static void stop() {
    workspace.close();
    vertx.close().await();
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"ack_up_to_offset\":0,\"ack_up_to_records\":3}",
        "{\"ack_up_to_offset\":1,\"ack_up_to_records\":2}",
        "{\"ack_up_to_offset\":0,\"ack_up_to_records\":-1}",
        "{\"ack_up_to_offset\":0,\"ack_up_to_records\":18446744073709551618}",
        "{\"ack_up_to_offset\":0}",
        "{",
        "null"
      })
  void anImpossibleAckConfirmsNothing(String ack) {
    serve(100, request -> answerABatch(request, reply(ack)));
    assertRefused();
  }

  @Test
  void readsNoHugeReply() {
    serve(100, request -> answerABatch(request, Buffer.buffer(new byte[] {0, 127, 0, 0, 0})));
    assertRefused();
  }

  @ParameterizedTest
  @CsvSource({"400, true", "403, true", "404, true", "401, false", "429, false", "503, false"})
  void switchesForAProxyThatDoesNotPassTheCall(int status, boolean switches) {
    serve(100, request -> request.response().setStatusCode(status).end("<html>No</html>"));
    assertThat(failure(rig.opening()).isRoutine()).isEqualTo(switches);
    assertThat(rig.way() != null).isEqualTo(switches);
  }

  @Test
  void failsAtOnceOnAWebPage() {
    serve(100, request -> request.response().putHeader("content-type", "text/html").end("Hello"));
    assertThat(failure(rig.opening()).problem()).isEqualTo(Problem.OTHER);
  }

  @Test
  void takesAnotherConnectionWhenTheServerAllowsNoMoreCalls() {
    serve(1, request -> answerABatch(request, reply(ACK)));
    TableStream first = rig.open();
    result(rig.open().send(rows(1, 2)));
    result(first.send(rows(1, 2)));
    assertThat(connections).hasValue(2);
  }

  @Test
  void finishesItsCallAndTakesAnotherConnectionAfterGoaway() {
    serve(
        100,
        request -> {
          request.connection().goAway(0);
          answerABatch(request, reply(ACK));
        });
    result(rig.open().send(rows(1, 2)));
    result(rig.open().send(rows(1, 2)));
    assertThat(connections).hasValue(2);
  }

  private void assertRefused() {
    TableStream stream = rig.open();
    DeliveryFailure failure = failure(stream.send(rows(1, 2)));
    assertThat(failure.isRoutine()).as(failure.detail()).isTrue();
    assertThat(stream.partialAck()).isNull();
    assertThat(rig.way().name()).isEqualTo("json");
  }

  private void serve(int maxCalls, Handler<HttpServerRequest> handler) {
    int port =
        vertx
            .createHttpServer(
                new HttpServerOptions()
                    .setInitialSettings(new Http2Settings().setMaxConcurrentStreams(maxCalls)))
            .connectionHandler(connection -> connections.incrementAndGet())
            .requestHandler(handler)
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
    rig =
        new MeteredFixture(
            new WorkspaceSettings(
                workspace.workspaceUrl(),
                URI.create("http://127.0.0.1:" + port),
                ZerobusStandIn.CLIENT_ID,
                ZerobusStandIn.CLIENT_SECRET));
  }

  private static void answerABatch(HttpServerRequest request, Buffer answer) {
    request.response().putHeader("content-type", "application/grpc");
    request.handler(
        data ->
            request
                .response()
                .write(data.toString().contains("offset_id") ? answer : reply(READY)));
  }

  /** A gRPC message that holds a PutResult with this metadata. */
  private static Buffer reply(String metadata) {
    return Buffer.buffer()
        .appendByte((byte) 0)
        .appendInt(2 + metadata.length())
        .appendBytes(new byte[] {0x0a, (byte) metadata.length()})
        .appendString(metadata);
  }
}
