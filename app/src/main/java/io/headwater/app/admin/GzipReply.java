package io.headwater.app.admin;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.zip.GZIPOutputStream;

/** Answers with gzip where the caller takes it, for the sake of a poor link. */
public final class GzipReply {
  private GzipReply() {}

  public static void send(HttpServerRequest request, String type, byte[] body) {
    HttpServerResponse response = request.response();
    String accepted = request.getHeader(HttpHeaders.ACCEPT_ENCODING);
    boolean takesGzip = accepted != null && List.of(accepted.split(", *", -1)).contains("gzip");
    if (takesGzip) {
      response.putHeader(HttpHeaders.CONTENT_ENCODING, "gzip");
    }
    response
        .putHeader(HttpHeaders.CONTENT_TYPE, type)
        .putHeader(HttpHeaders.VARY, "Accept-Encoding")
        .end(Buffer.buffer(takesGzip ? gzip(body) : body));
  }

  private static byte[] gzip(byte[] body) {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(body);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return packed.toByteArray();
  }
}
