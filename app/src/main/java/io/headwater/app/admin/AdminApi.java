package io.headwater.app.admin;

import io.headwater.core.model.Address;
import io.headwater.core.model.FatalErrors;
import io.headwater.core.net.ListenException;
import io.headwater.core.net.Tls;
import io.headwater.core.net.TlsHandshakes;
import io.headwater.core.text.Sizes;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The admin listener. */
public final class AdminApi extends VerticleBase {
  /** Enough to import the largest record, written as JSON. */
  private static final int MAX_BODY_BYTES = 32 * Sizes.MB;

  private static final int IDLE_TIMEOUT_SECONDS = 150;
  private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

  private final @Nullable TlsHandshakes handshakes;
  private final AdminGuard guard;
  private final Map<String, AdminRoute> routes = new HashMap<>();
  private final AdminConnections connections;
  private volatile Address address;

  /** It takes {@code maxConnections} from this machine, and as many from others. */
  public AdminApi(
      Address address,
      @Nullable Tls tls,
      AdminGuard guard,
      int maxConnections,
      List<AdminRoute> routes) {
    this.address = address;
    this.handshakes = tls == null ? null : new TlsHandshakes(tls, HANDSHAKE_TIMEOUT, false);
    this.connections = new AdminConnections(maxConnections);
    this.guard = guard;
    routes.forEach(route -> this.routes.put(route.method() + " " + route.path(), route));
  }

  /** With the real port, once started. */
  public Address address() {
    return address;
  }

  @Override
  public Future<?> start() {
    HttpServerOptions options =
        new HttpServerOptions()
            .setIdleTimeout(IDLE_TIMEOUT_SECONDS)
            .setHttp2ClearTextEnabled(false);
    return vertx
        .createHttpServer(options)
        .connectionHandler(this::accept)
        .requestHandler(this::handle)
        .exceptionHandler(FatalErrors::check)
        .listen(address.port(), address.host())
        .recover(cause -> Future.failedFuture(new ListenException("admin", address, cause)))
        .map(listening -> address = new Address(address.host(), listening.actualPort()));
  }

  private void accept(HttpConnection connection) {
    connection.exceptionHandler(FatalErrors::check);
    if (connections.admit(connection) && handshakes != null) {
      Channel channel = ((ConnectionBase) connection).channel();
      channel.pipeline().addFirst(handshakes.handlerFor(channel));
    }
  }

  private void handle(HttpServerRequest request) {
    connections.onRequest(request);
    request
        .response()
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
    AdminRoute route =
        routes.get(request.method().name().replace("HEAD", "GET") + " " + request.path());
    if (route == null) {
      refuse(
          request,
          new ApiError(
              404,
              "NOT_FOUND",
              "the admin listener has no such request; records go to the http listener"));
      return;
    }
    ApiError refusal = guard.refusal(request, route.access());
    if (refusal != null) {
      refuse(request, refusal);
      return;
    }
    body(request, route)
        .compose(body -> route.handler().handle(request, body))
        .onFailure(failure -> refuse(request, failure));
  }

  private static Future<Buffer> body(HttpServerRequest request, AdminRoute route) {
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (route.access() != AdminRoute.Access.SIGNED
        || (length == null && !request.headers().contains(HttpHeaders.TRANSFER_ENCODING))) {
      return Future.succeededFuture(Buffer.buffer(0));
    }
    return length == null || Long.parseLong(length) > MAX_BODY_BYTES
        ? Future.failedFuture(
            ApiError.badRequest("the body needs a Content-Length of at most 32MB"))
        : request.body();
  }

  private static void refuse(HttpServerRequest request, Throwable failure) {
    FatalErrors.check(failure);
    ApiError error =
        failure instanceof ApiError known
            ? known
            : new ApiError(500, "INTERNAL_ERROR", String.valueOf(failure));
    if (!request.response().headWritten()) {
      AdminRoute.reply(request, error.status(), error.toJson());
    }
  }
}
