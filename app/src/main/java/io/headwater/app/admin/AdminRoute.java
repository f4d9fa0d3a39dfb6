package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;
import java.util.function.Function;

/** One request that the admin listener answers. */
public record AdminRoute(String method, String path, Access access, Handler handler) {
  /** Who may make a request without the token. */
  public enum Access {
    /** Anybody: the console's own files, which hold no data. */
    PAGE,
    /** Anybody on a loopback listener, and elsewhere with {@code public_health}. */
    HEALTH,
    /** Anybody on a loopback listener. */
    STATUS,
    /** Nobody: it shows records, or changes something. */
    SIGNED
  }

  /**
   * Runs on the event loop. If its future fails before it has answered, the error is the answer.
   */
  @FunctionalInterface
  public interface Handler {
    Future<?> handle(HttpServerRequest request, Buffer body);
  }

  /** Work that may block, with JSON for its result. An exception's message is for the operator. */
  @FunctionalInterface
  interface Blocking {
    JsonNode run() throws IOException;
  }

  /** The same, for work that reads the request's body. */
  @FunctionalInterface
  interface BlockingOnBody {
    JsonNode run(Buffer body) throws IOException;
  }

  /** A route that answers with JSON text. */
  static AdminRoute json(
      String method, String path, Access access, Function<Buffer, Future<String>> answer) {
    return new AdminRoute(
        method,
        path,
        access,
        (request, body) -> answer.apply(body).onSuccess(json -> reply(request, 200, json)));
  }

  /** A signed POST that has no fields, and runs on a worker. */
  static AdminRoute command(String path, Blocking work) {
    return commandWithBody(
        path,
        body -> {
          Arguments.of(body);
          return work.run();
        });
  }

  static AdminRoute commandWithBody(String path, BlockingOnBody work) {
    return json(
        "POST",
        path,
        Access.SIGNED,
        body ->
            Vertx.currentContext()
                .executeBlocking(() -> work.run(body).toString(), false)
                .recover(
                    failure ->
                        Future.failedFuture(
                            failure instanceof IOException
                                ? ApiError.badRequest(failure.getMessage())
                                : failure)));
  }

  static void reply(HttpServerRequest request, int status, String json) {
    request
        .response()
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
        .end(json + "\n");
  }
}
