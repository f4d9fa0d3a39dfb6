package io.headwater.grpc.server;

import static io.headwater.core.testing.TestGateway.PATIENCE;
import static io.headwater.core.testing.TestGateway.TABLE;
import static io.headwater.grpc.server.RawHttp2.DATA;
import static io.headwater.grpc.server.RawHttp2.GOAWAY;
import static io.headwater.grpc.server.RawHttp2.HEADERS;
import static io.headwater.grpc.server.RawHttp2.RST_STREAM;
import static io.headwater.grpc.server.RawHttp2.WINDOW_UPDATE;
import static io.headwater.grpc.zerobus.RawCall.create;
import static io.headwater.grpc.zerobus.RawCall.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.headwater.core.testing.MemoryFixture;
import io.headwater.core.testing.Roster;
import io.headwater.core.testing.TestGateway;
import io.headwater.core.testing.TestLimits;
import io.headwater.core.text.Sizes;
import io.headwater.grpc.zerobus.RawCall;
import io.headwater.grpc.zerobus.ZerobusGateway;
import io.netty.handler.codec.http2.Http2Error;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** What the listener does at the level of HTTP/2's frames. */
@Tag("slow")
class Http2RulesTest {
  private static final int WINDOW = 65_535;
  private static final String OVER_HALF_A_WINDOW = "{\"a\":\"" + "x".repeat(40_000) + "\"}";

  @AutoClose
  private final ZerobusGateway gateway =
      new ZerobusGateway(
          new MemoryFixture(), TestLimits.of(Sizes.MB, Sizes.MB, 8, Sizes.MB, 9, PATIENCE), null);

  @Test
  void anIdleClientMayPingAsOftenAsItLikes() throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), WINDOW)) {
      for (int i = 0; i < 100; i++) {
        assertThat(client.ping()).noneMatch(frame -> frame.type() == GOAWAY);
      }
    }
  }

  @Test
  void theLimitOnCallsBindsAClientThatIgnoresTheSettings() throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), WINDOW)) {
      int oneTooMany = 2 * GrpcProtocol.MAX_CALLS + 1;
      for (int stream = 1; stream <= oneTooMany; stream += 2) {
        beginCall(client, stream, RawCall.METHOD);
      }
      assertThat(awaitReset(client, oneTooMany)).isEqualTo(Http2Error.REFUSED_STREAM);
      assertThat(gateway.refusals()).singleElement().asString().contains("limit of 128 calls");
    }
  }

  @ParameterizedTest
  @CsvSource({":authority, dns:///gateway:4317", ":authority, [fe80::1%eth0]:4317", "host, a b"})
  void aCallNeedsNoSchemeAndNoSoundHost(String name, String value) throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), WINDOW)) {
      beginCall(client, 1, RawCall.METHOD, name, value);
      client.writeMessage(1, create(TABLE, 2));
      client.writeMessage(1, record(0, "{}"));
      awaitStored(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"/", "/a/B", "/databricks.zerobus.Zerobus/EphemeralStream/more"})
  void aRefusedClientThatGoesOnSendingIsReset(String path) throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), WINDOW)) {
      beginCall(client, 1, path);
      client.await(HEADERS, 1);
      client.writeMessage(1, record(0, OVER_HALF_A_WINDOW));
      assertThat(awaitReset(client, 1)).isEqualTo(Http2Error.NO_ERROR);
      assertThat(gateway.refusals()).singleElement().asString().contains("has no method");
    }
  }

  @Test
  void aCallThatFailsIsResetThoughItsClientReadsNothing() throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), 0)) {
      beginCall(client, 1, RawCall.METHOD);
      client.writeMessage(1, create(TABLE, 2));
      client.writeMessage(1, record(7, "{}"));
      assertThat(awaitReset(client, 1)).isEqualTo(Http2Error.CANCEL);
    }
  }

  @Test
  void anEndedCallHoldsNoMemoryThoughItsStreamStaysOpen() throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), 0)) {
      beginCall(client, 1, RawCall.METHOD);
      client.writeMessage(1, create(TABLE, 2));
      client.write(DATA, 0, 1, RawCall.prefix(0, 9000).appendBytes(new byte[8000]));
      TestGateway.eventually().until(() -> gateway.ingest().budget().usedBytes() > 8000);
      client.write(DATA, 1, 1, Buffer.buffer());
      TestGateway.eventually().until(() -> gateway.ingest().budget().usedBytes() == 0);
    }
  }

  @Test
  void aClientThatReadsNoRepliesGetsNoCreditUntilItDoes() throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), 0)) {
      beginCall(client, 1, RawCall.METHOD);
      client.writeMessage(1, create(TABLE, 2));
      // One at a time, so that each gets an ack of its own.
      for (int offset = 0; offset < 270; offset++) {
        client.writeMessage(1, record(offset, "{}"));
        awaitStored(offset + 1);
      }
      client.writeMessage(1, record(270, OVER_HALF_A_WINDOW));
      awaitStored(271);
      assertThat(client.ping())
          .noneMatch(frame -> frame.type() == WINDOW_UPDATE && frame.stream() == 1);

      client.write(WINDOW_UPDATE, 0, 1, Buffer.buffer().appendInt(WINDOW));
      client.await(WINDOW_UPDATE, 1);
    }
  }

  @Test
  void aSpentBudgetGivesTheConnectionNoCreditUntilItHasRoom() throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), WINDOW)) {
      // As if the disk were behind, so that the connection may not overdraw.
      gateway.ingest().budget().beginCommit(Sizes.MB);
      beginCall(client, 1, RawCall.METHOD);
      client.writeMessage(1, create(TABLE, 2));
      client.writeMessage(1, record(0, OVER_HALF_A_WINDOW));
      awaitStored(1);
      assertThat(client.ping())
          .noneMatch(frame -> frame.type() == WINDOW_UPDATE && frame.stream() == 0);

      gateway.ingest().budget().endCommit(Sizes.MB);
      client.await(WINDOW_UPDATE, 0);
    }
  }

  @Test
  void aStopSendsGoAway() throws IOException {
    try (RawHttp2 client = new RawHttp2(gateway.port(), WINDOW)) {
      client.ping();
      var stopped = gateway.stop();
      assertThat(client.await(GOAWAY, 0).payload().getInt(4)).isEqualTo(Http2Error.NO_ERROR.code());
      stopped.await();
    }
  }

  @Test
  void http1IsRefusedAndItsTextIsNotLogged() throws IOException {
    Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    root.addAppender(log);
    try (Socket socket = new Socket("127.0.0.1", gateway.port())) {
      socket.getOutputStream().write("GET /?pwd=hunter2 HTTP/1.1\r\n\r\n".getBytes(UTF_8));
      socket.getInputStream().readAllBytes();
      gateway.stop().await();
    } finally {
      root.detachAppender(log);
    }
    assertThat(gateway.refusals()).singleElement().asString().contains("does not speak HTTP/2");
    assertThat(log.list)
        .noneMatch(event -> event.getFormattedMessage().contains("hunter2"))
        .noneMatch(event -> event.getThrowableProxy() != null);
  }

  private static void beginCall(RawHttp2 client, int stream, String path, String... more)
      throws IOException {
    List<String> fields = new ArrayList<>(List.of(":method", "POST", ":path", path));
    fields.addAll(List.of(more));
    fields.addAll(List.of("content-type", "application/grpc"));
    fields.addAll(List.of("authorization", "Bearer " + Roster.PUMP_SECRET));
    client.writeHeaders(stream, fields.toArray(String[]::new));
  }

  private static Http2Error awaitReset(RawHttp2 client, int stream) throws IOException {
    return Http2Error.valueOf(client.await(RST_STREAM, stream).payload().getInt(0));
  }

  private void awaitStored(int records) {
    TestGateway.eventually()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> gateway.store().counts().queued() == records);
  }
}
