package io.headwater.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;

/** Writes replies: short, with a length and never chunked, for the simplest of clients. */
final class Replies {
  private static final CharSequence JSON = HttpHeaders.createOptimized("application/json");
  private static final String RETRY_AFTER_SECONDS = "5";

  private Replies() {}

  static void success(HttpServerRequest request, RequestHead head, int records) {
    if (head.isGet()) {
      // A cache that answered the next one would lose its record.
      request.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    }
    end(request.response(), head.table() == null ? "{\"accepted\":" + records + "}" : "{}");
  }

  static Future<Void> error(HttpServerRequest request, HttpError error) {
    HttpServerResponse response = request.response().setStatusCode(error.code().status());
    if (error.code().status() == 503) {
      response.putHeader(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
    }
    if (error.allowedMethods() != null) {
      response.putHeader(HttpHeaders.ALLOW, error.allowedMethods());
    }
    JsonObject body =
        JsonObject.of("error_code", error.code().name(), "message", error.getMessage());
    return end(response, body.encode());
  }

  /** An error after which the connection takes no more requests. */
  static Future<Void> lastError(HttpServerRequest request, HttpError error) {
    HttpServerResponse response = request.response();
    // Set last, since Vert.x answers HTTP/1.0's keep-alive in kind.
    response.headersEndHandler(
        end -> response.headers().set(HttpHeaders.CONNECTION, HttpHeaders.CLOSE));
    return error(request, error);
  }

  private static Future<Void> end(HttpServerResponse response, String json) {
    return response
        .putHeader(HttpHeaders.CONTENT_TYPE, JSON)
        .end(Buffer.buffer(json.getBytes(UTF_8)));
  }
}
