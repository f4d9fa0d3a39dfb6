package io.headwater.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.source.PathService.Reply;
import io.headwater.rest.HttpError.Code;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** Writes replies: short, with a length and never chunked, for the simplest of clients. */
final class HttpReplies {
  static final Reply NO_CONTENT = new Reply("", new byte[0]);

  private static final String RETRY_AFTER_SECONDS = "5";
  private static final List<String> CHALLENGES =
      List.of("Basic realm=\"headwater\", charset=\"UTF-8\"", "Bearer realm=\"headwater\"");

  /** Makes an error's body in the form that a path's clients expect, and may change its head. */
  interface ErrorFormat {
    Reply bodyOf(HttpServerRequest request, HttpError error);
  }

  private HttpReplies() {}

  static Reply json(String text) {
    return new Reply("application/json", text.getBytes(UTF_8));
  }

  static Future<Void> success(HttpServerRequest request, RequestHead head, Reply reply) {
    if (head.isGet() || head.isForToken()) {
      // A cache that answered the next GET would lose its record.
      request.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    }
    return reply.equals(NO_CONTENT)
        ? request.response().setStatusCode(204).end()
        : end(request.response(), reply);
  }

  static void askToRetry(HttpServerResponse response) {
    response.setStatusCode(503).putHeader(HttpHeaders.RETRY_AFTER, RETRY_AFTER_SECONDS);
  }

  static Reply jsonError(HttpServerRequest request, HttpError error) {
    return json(
        JsonObject.of("error_code", error.code().name(), "message", error.reason()).encode());
  }

  static Future<Void> error(HttpServerRequest request, HttpError error, ErrorFormat format) {
    int status = error.code().status();
    HttpServerResponse response = request.response().setStatusCode(status);
    if (status == 503) {
      askToRetry(response);
    }
    if (error.code() == Code.UNAUTHENTICATED) {
      response.putHeader("www-authenticate", CHALLENGES);
    } else if (status == 401) {
      response.putHeader("www-authenticate", CHALLENGES.get(1));
    }
    if (error.allowedMethods() != null) {
      response.putHeader(HttpHeaders.ALLOW, error.allowedMethods());
    }
    return end(response, format.bodyOf(request, error));
  }

  /** Makes the reply say that the connection takes no more requests. */
  static void markLast(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    // Set last, since Vert.x answers HTTP/1.0's keep-alive in kind.
    response.headersEndHandler(
        end -> response.headers().set(HttpHeaders.CONNECTION, HttpHeaders.CLOSE));
  }

  private static Future<Void> end(HttpServerResponse response, Reply reply) {
    return response
        .putHeader(HttpHeaders.CONTENT_TYPE, reply.contentType())
        .end(Buffer.buffer(reply.body()));
  }
}
