package io.headwater.app.admin;

import io.headwater.app.json.Json;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.Callable;

/** One request that the admin listener answers. Its handler is called on the event loop. */
public record AdminRoute(
    HttpMethod method, String path, Access access, Handler<RoutingContext> handler) {
  /** Who may make a request without the token. */
  public enum Access {
    /** Anybody: the console's own files, which hold no data. */
    PAGE,
    /** Anybody on a loopback listener, and elsewhere with {@code public_health}. */
    HEALTH,
    /** Anybody on a loopback listener. */
    STATUS,
    /** Nobody: the request shows records, or changes something. */
    SIGNED
  }

  /** A GET whose answer comes from memory, as JSON. The answer may throw an {@link ApiError}. */
  public static AdminRoute get(String path, Access access, Callable<?> answer) {
    return new AdminRoute(
        HttpMethod.GET,
        path,
        access,
        request -> {
          try {
            reply(request.response(), 200, Json.MAPPER.writeValueAsString(answer.call()));
          } catch (Exception e) {
            request.fail(e);
          }
        });
  }

  static void reply(HttpServerResponse response, int status, String json) {
    response.putHeader(HttpHeaders.CONTENT_TYPE, "application/json");
    response.setStatusCode(status).end(json + "\n");
  }
}
