package io.headwater.grpc.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.protobuf.ProtoWriter;
import io.headwater.core.text.Text;
import io.vertx.core.MultiMap;
import io.vertx.grpc.common.GrpcStatus;
import java.time.Duration;
import java.util.Base64;
import java.util.HexFormat;

/** The status with which a call ends. */
record CallStatus(GrpcStatus code, String message, boolean isRetriable) {
  static final CallStatus OK = new CallStatus(GrpcStatus.OK, "", false);
  static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  /** The longest message: clients take 8 KB of trailers, and a character can become nine bytes. */
  private static final int MAX_MESSAGE_CHARS = 500;

  /** Writes the status. A retriable one gets a {@code google.rpc.RetryInfo} in its details. */
  void addTo(MultiMap trailers) {
    trailers.set("grpc-status", Integer.toString(code.code));
    String text = Text.shorten(message, MAX_MESSAGE_CHARS);
    if (!text.isEmpty()) {
      trailers.set("grpc-message", percentEncoded(text));
    }
    if (isRetriable) {
      ProtoWriter retryInfo =
          new ProtoWriter()
              .text(1, "type.googleapis.com/google.rpc.RetryInfo")
              .message(2, new ProtoWriter().duration(1, RETRY_DELAY));
      byte[] details =
          new ProtoWriter().varint(1, code.code).text(2, text).message(3, retryInfo).toByteArray();
      trailers.set(
          "grpc-status-details-bin", Base64.getEncoder().withoutPadding().encodeToString(details));
    }
  }

  /** Encodes only what gRPC requires. The library would encode spaces and punctuation too. */
  private static String percentEncoded(String text) {
    StringBuilder encoded = new StringBuilder();
    for (byte b : text.strip().getBytes(UTF_8)) {
      if (b >= ' ' && b <= '~' && b != '%') {
        encoded.append((char) b);
      } else {
        encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(b));
      }
    }
    return encoded.toString();
  }
}
