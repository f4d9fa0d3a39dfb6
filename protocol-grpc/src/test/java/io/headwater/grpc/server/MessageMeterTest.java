package io.headwater.grpc.server;

import static io.headwater.core.testing.TestGateway.TIMEOUT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.auth.TableGrant;
import io.headwater.core.limits.Limits;
import io.headwater.core.model.Refusal;
import io.headwater.grpc.zerobus.RawCall;
import io.headwater.grpc.zerobus.ZerobusService;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The meter in front of the library's real deframer. */
class MessageMeterTest {
  private final Vertx vertx = Vertx.vertx();
  private final HttpClient client = vertx.createHttpClient(RawCall.options());

  private final List<Long> charges = new CopyOnWriteArrayList<>();
  private final List<ReceivedMessage> inbox = new CopyOnWriteArrayList<>();
  private final Promise<Buffer> keptByLibrary = Promise.promise();

  @AfterEach
  void close() {
    vertx.close().await();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 5, 7, 1000})
  void messagesComeWholeFromAnyChunksAndTheLibraryKeepsNone(int chunkBytes)
      throws TimeoutException {
    List<String> sent = List.of("one", "", "", "x".repeat(600), "last");
    Buffer body = Buffer.buffer();
    sent.forEach(text -> body.appendBuffer(RawCall.prefix(0, text.length())).appendString(text));
    int port =
        vertx
            .createHttpServer()
            .requestHandler(request -> serve(request, chunkBytes))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();

    client.request(HttpMethod.POST, port, "127.0.0.1", RawCall.METHOD).await().end(body).await();

    assertThat(keptByLibrary.future().await(TIMEOUT).length()).isZero();
    assertThat(inbox).map(message -> new String(message.bytes(), UTF_8)).isEqualTo(sent);
    assertThat(charges).as("a fall would end the overdraft in the budget").isSorted();
  }

  private void serve(HttpServerRequest request, int chunkBytes) {
    GrpcService service = new ZerobusService(Limits.DEFAULTS, new TableGrant(List.of()), List.of());
    CallRouter.Routed routed =
        new CallRouter(vertx, List.of(service), Limits.DEFAULTS).route(request);
    routed.call().last().onComplete(keptByLibrary);
    MessageMeter meter = new MessageMeter(routed, 2000);
    request.handler(
        body -> {
          try {
            for (int at = 0; at < body.length(); at += chunkBytes) {
              meter.feed(body.slice(at, Math.min(body.length(), at + chunkBytes)), inbox::add);
              charges.add(
                  meter.heldBytes() + inbox.stream().mapToLong(ReceivedMessage::cost).sum());
            }
          } catch (Refusal why) {
            keptByLibrary.fail(why);
          }
        });
  }
}
