package io.headwater.core.net;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.headwater.core.model.Address;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.http2.Http2Exception;
import io.netty.handler.codec.http2.Http2Settings;
import io.vertx.core.Context;
import io.vertx.core.Deployable;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SocketServerTest {
  private final Vertx vertx = Vertx.vertx();
  private final ConnectionLimiter limiter = new ConnectionLimiter(1, 1);
  private final List<String> events = new CopyOnWriteArrayList<>();
  private final SocketServer server =
      new SocketServer(
          "test",
          new Address("127.0.0.1", 0),
          channel ->
              limiter.admit(channel, events::add) ? new AdmittedSocket(channel, null) : null);

  @AfterEach
  void close() {
    vertx.close().await();
  }

  @ParameterizedTest
  @EnumSource(names = {"HTTP_1_1", "HTTP_2"})
  void aSocketIsCountedBeforeItSendsAndServedOnceThereIsRoom(HttpVersion version) throws Exception {
    int port = listen(version);
    try (Socket silent = connect(port);
        Socket extra = connect(port)) {
      assertThat(extra.getInputStream().read()).isEqualTo(-1);
      assertThat(silent.isConnected()).isTrue();
      assertThat(events).singleElement().asString().contains("limit of 1 connections");
    }
    await().until(() -> events.contains("closed"));

    String body =
        vertx
            .createHttpClient(
                new HttpClientOptions().setProtocolVersion(version).setHttp2ClearTextUpgrade(false))
            .request(HttpMethod.GET, port, "127.0.0.1", "/")
            .compose(request -> request.send().compose(HttpClientResponse::body))
            .await()
            .toString();
    assertThat(body).isEqualTo(version.name());
  }

  @Test
  void aPeerThatDoesNotSpeakHttp2IsReportedAndClosed() throws Exception {
    try (Socket socket = connect(listen(HttpVersion.HTTP_2))) {
      socket.getOutputStream().write("GET / HTTP/1.1\r\nHost: a\r\n\r\n".getBytes(UTF_8));
      assertThat(socket.getInputStream().readAllBytes()).isNotEmpty();
    }
    await().untilAsserted(() -> assertThat(events).containsExactly("Http2Exception", "closed"));
  }

  @Test
  void aConnectionThatOutlastsAStopIsAbortedOnItsEventLoop() throws Exception {
    List<Thread> threads = new CopyOnWriteArrayList<>();
    ConnectionHandler.Tcp neverEnds =
        new ConnectionHandler.Tcp() {
          @Override
          public void onBytes(ByteBuf bytes) {
            threads.add(Thread.currentThread());
          }

          @Override
          public void abort() {
            threads.add(Thread.currentThread());
          }
        };
    Deployable listener =
        new Deployable() {
          @Override
          public Future<?> deploy(Context context) {
            return server.listenTcp(context, socket -> neverEnds);
          }

          @Override
          public Future<?> undeploy(Context context) {
            return server.stop();
          }
        };
    String deployment = vertx.deployVerticle(listener).await();
    try (Socket socket = connect(server.addresses().get(0).port())) {
      socket.getOutputStream().write(0);
      await().until(() -> threads.size() == 1);
      vertx.undeploy(deployment).await();
    }
    assertThat(threads).containsExactly(threads.get(0), threads.get(0));
  }

  private int listen(HttpVersion version) {
    Deployable listener =
        context ->
            version == HttpVersion.HTTP_2
                ? server.listenHttp2(
                    context,
                    new Http2Settings().maxConcurrentStreams(1),
                    (socket, http2) -> new Echo())
                : server.listenHttp1(context, new HttpServerOptions(), socket -> new Echo());
    vertx.deployVerticle(listener).await();
    return server.addresses().get(0).port();
  }

  private static Socket connect(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(30_000);
    return socket;
  }

  private final class Echo implements ConnectionHandler.Http {
    @Override
    public void onRequest(HttpServerRequest request) {
      request.response().end(request.version().name());
    }

    @Override
    public void onFailure(Throwable failure) {
      if (failure instanceof Http2Exception) {
        events.add("Http2Exception");
      }
    }

    @Override
    public void onClosed() {
      events.add("closed");
    }
  }
}
