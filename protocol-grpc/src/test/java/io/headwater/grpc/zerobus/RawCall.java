package io.headwater.grpc.zerobus;

import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.arrow.FlightAck;
import io.headwater.core.protobuf.ProtoView;
import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.testing.TestClients;
import io.headwater.core.testing.TestGateway;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** A call on Vert.x's HTTP/2 client, for what no SDK sends or shows. */
public final class RawCall {
  public static final String METHOD = "/databricks.zerobus.Zerobus/EphemeralStream";

  /** Each as "open", "ack 3" or "close". An Arrow stream's have an offset and rows. */
  public final List<String> replies = new CopyOnWriteArrayList<>();

  public final CompletableFuture<MultiMap> trailers = new CompletableFuture<>();
  public final HttpClientRequest request;

  /** Vert.x closes a client that nothing refers to. */
  public final HttpClient client;

  private Buffer unread = Buffer.buffer();

  /** The headers come in pairs, and replace the usual ones. A null value leaves one out. */
  public RawCall(TestGateway gateway, HttpClient client, String method, String... headers) {
    this.client = client;
    request = client.request(HttpMethod.POST, gateway.port(), "127.0.0.1", method).await();
    request.setChunked(true).putHeader("content-type", "application/grpc");
    request.putHeader("authorization", "Bearer " + TestClients.PUMP_SECRET);
    for (int i = 0; i < headers.length; i += 2) {
      request.headers().remove(headers[i]);
      if (headers[i + 1] != null) {
        request.putHeader(headers[i], headers[i + 1]);
      }
    }
    request.exceptionHandler(reset -> {});
    request.response().onSuccess(this::read).onFailure(trailers::completeExceptionally);
    request.writeHead().await();
  }

  public RawCall(TestGateway gateway, String... headers) {
    this(gateway, gateway.vertx().createHttpClient(options()), METHOD, headers);
  }

  public static HttpClientOptions options() {
    return new HttpClientOptions()
        .setProtocolVersion(HttpVersion.HTTP_2)
        .setHttp2ClearTextUpgrade(false);
  }

  public static ProtoWriter create(String table, int type) {
    return new ProtoWriter().message(1, new ProtoWriter().text(1, table).varint(4, type));
  }

  public static ProtoWriter record(long offset, String json) {
    return new ProtoWriter().message(2, new ProtoWriter().varint(1, offset).text(3, json));
  }

  public static ProtoWriter batch(long offset, String... records) {
    ProtoWriter list = new ProtoWriter();
    Arrays.stream(records).forEach(record -> list.text(1, record));
    return new ProtoWriter().message(3, new ProtoWriter().varint(1, offset).message(3, list));
  }

  public static Buffer prefix(int flag, int length) {
    return Buffer.buffer().appendByte((byte) flag).appendInt(length);
  }

  public RawCall open() {
    send(create(TestGateway.TABLE, 2));
    awaitReply("open");
    return this;
  }

  public RawCall send(ProtoWriter... messages) {
    return send(Arrays.stream(messages).map(ProtoWriter::toByteArray).toArray(byte[][]::new));
  }

  public RawCall send(byte[]... messages) {
    Buffer all = Buffer.buffer();
    for (byte[] bytes : messages) {
      all.appendBuffer(prefix(0, bytes.length)).appendBytes(bytes);
    }
    request.write(all);
    return this;
  }

  public void awaitReply(String reply) {
    TestGateway.eventually().until(() -> replies.contains(reply) || trailers.isDone());
    assertThat(replies).as(() -> String.valueOf(trailers.getNow(null))).contains(reply);
  }

  /** The code and the message, with a space between. */
  public String status() {
    MultiMap last = trailers.orTimeout(TestGateway.TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
    return last.get("grpc-status") + " " + Objects.toString(last.get("grpc-message"), "");
  }

  private void read(HttpClientResponse response) {
    response.exceptionHandler(trailers::completeExceptionally);
    response.endHandler(
        end ->
            trailers.complete(
                response.trailers().isEmpty() ? response.headers() : response.trailers()));
    response.handler(
        chunk -> {
          unread.appendBuffer(chunk);
          while (unread.length() >= 5 && unread.length() >= 5 + unread.getInt(1)) {
            int end = 5 + unread.getInt(1);
            replies.add(describe(new ProtoView(unread.getBytes(5, end))));
            unread = unread.getBuffer(end, unread.length());
          }
        });
  }

  private static String describe(ProtoView reply) {
    FlightAck ack = FlightAck.read(reply.bytes());
    if (ack != null) {
      return (ack.closesIn() == null ? "ack " : "close ") + ack.offset() + "/" + ack.rows();
    }
    try {
      return reply.has(1) ? "open" : reply.has(2) ? "ack " + reply.message(2).varint(1) : "close";
    } catch (ProtoView.Malformed e) {
      throw new AssertionError(e);
    }
  }
}
