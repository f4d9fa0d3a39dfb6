package io.headwater.system.bench;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.Protocol;
import io.headwater.system.rig.GatewayProcess;
import io.headwater.system.rig.protocol.ProtocolClient;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.grpc.common.GrpcStatus;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.Objects;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.protocol.Errors;

/** Sends given bytes to a gateway's listeners, and returns its answer in a few words. */
final class RawSender implements AutoCloseable {
  static final String CLOSED = "closed";

  private final Vertx vertx = Vertx.vertx();
  private final io.vertx.core.http.HttpClient http2 =
      vertx.createHttpClient(
          new HttpClientOptions()
              .setProtocolVersion(HttpVersion.HTTP_2)
              .setHttp2ClearTextUpgrade(false));
  private final GatewayProcess gateway;
  private final String table;

  RawSender(GatewayProcess gateway, String table) {
    this.gateway = gateway;
    this.table = table;
  }

  String post(String path, String type, String encoding, byte[] body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(gateway.url(path)))
            .headers(
                "Content-Type",
                "application/" + type,
                "Content-Encoding",
                encoding,
                ProtocolClient.TABLE_HEADER,
                table)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body));
    HttpResponse<String> response = GatewayProcess.send(request).join();
    return response.statusCode() + " " + response.body().replaceAll("[^ -~]", "");
  }

  /** The status line. */
  String http(String text) throws IOException {
    try (Socket socket = send(Protocol.HTTP, text.getBytes(UTF_8))) {
      return new String(socket.getInputStream().readNBytes(12), UTF_8);
    }
  }

  /** Reads to the end of the connection. */
  String untilClosed(Protocol protocol, String hex) throws IOException {
    try (Socket socket = send(protocol, HexFormat.of().parseHex(hex))) {
      socket.getInputStream().readAllBytes();
      return CLOSED;
    }
  }

  String produce(byte[] request) throws IOException {
    try (Socket socket = send(Protocol.KAFKA, request)) {
      DataInputStream in = new DataInputStream(socket.getInputStream());
      ByteBuffer reply = ByteBuffer.wrap(in.readNBytes(in.readInt())).position(Integer.BYTES);
      ProduceResponseData response =
          new ProduceResponseData(new ByteBufferAccessor(reply), Oversized.PRODUCE_VERSION);
      return Errors.forCode(
              response.responses().iterator().next().partitionResponses().get(0).errorCode())
          .name();
    }
  }

  /** One message under this length prefix. The call stays open if the prefix promises more. */
  String grpc(String method, String encoding, int length, byte[] message) {
    Buffer frame =
        Buffer.buffer()
            .appendByte((byte) (encoding.equals("identity") ? 0 : 1))
            .appendInt(length)
            .appendBytes(message);
    return http2
        .request(HttpMethod.POST, gateway.port(Protocol.GRPC), "127.0.0.1", method)
        .compose(
            request ->
                call(request.putHeader("grpc-encoding", encoding), frame, length == message.length))
        .await();
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private Future<String> call(HttpClientRequest request, Buffer frame, boolean isWhole) {
    request
        .putHeader("content-type", "application/grpc")
        .putHeader("te", "trailers")
        .putHeader(ProtocolClient.TABLE_HEADER, table)
        .setChunked(true)
        .write(frame);
    if (isWhole) {
      request.end();
    }
    return request
        .response()
        .compose(response -> response.body().map(body -> status(response, body)));
  }

  private static String status(HttpClientResponse response, Buffer body) {
    String code =
        Objects.requireNonNullElseGet(
            response.getHeader("grpc-status"), () -> response.getTrailer("grpc-status"));
    return GrpcStatus.valueOf(Integer.parseInt(code)).name()
        + " "
        + body.toString(ISO_8859_1).replaceAll("[^ -~]", "");
  }

  private Socket send(Protocol protocol, byte[] bytes) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), gateway.port(protocol));
    socket.setSoTimeout((int) ProtocolClient.TIMEOUT.toMillis());
    socket.getOutputStream().write(bytes);
    return socket;
  }
}
