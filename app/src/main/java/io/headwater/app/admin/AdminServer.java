package io.headwater.app.admin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.config.AdminConfig;
import io.headwater.app.json.Json;
import io.headwater.core.model.Address;
import io.headwater.core.model.FatalErrors;
import io.headwater.core.net.AdmittedSocket;
import io.headwater.core.net.LenientRequest;
import io.headwater.core.net.SocketServer;
import io.headwater.core.net.Tls;
import io.headwater.core.net.TlsHandshakes;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The admin listener: it routes each request, guards it, and words every error as JSON. */
public final class AdminServer extends VerticleBase {
  private static final int IDLE_TIMEOUT_SECONDS = 150;
  private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

  private final AdminGuard guard;
  private final List<AdminRoute> routes;
  private final AdminConnections connections;
  private final SocketServer server;

  /** The listener takes {@code maxConnections} from this machine, and as many from others. */
  public AdminServer(
      AdminConfig config,
      @Nullable Tls tls,
      String token,
      int maxConnections,
      List<AdminRoute> routes) {
    this.guard = new AdminGuard(config, token);
    this.routes = routes;
    this.connections = new AdminConnections(maxConnections);
    TlsHandshakes handshakes =
        tls == null ? null : new TlsHandshakes(tls, HANDSHAKE_TIMEOUT, false);
    this.server =
        new SocketServer(
            "admin",
            config.address(),
            channel -> connections.admit(channel) ? new AdmittedSocket(channel, handshakes) : null);
  }

  /** The address with the real port. Valid once the listener has started. */
  public Address address() {
    return server.addresses().get(0);
  }

  @Override
  public Future<?> start() {
    Router router = router();
    return server.listenHttp1(
        context,
        new HttpServerOptions().setIdleTimeout(IDLE_TIMEOUT_SECONDS),
        socket ->
            request -> {
              connections.onRequest(socket.channel(), request);
              request.response().putHeader("X-Content-Type-Options", "nosniff");
              request.response().putHeader(HttpHeaders.CACHE_CONTROL, "no-store");
              router.handle(new LenientRequest(request, LenientRequest.pathAsSent(request)));
            });
  }

  private Router router() {
    Router router = Router.router(vertx);
    BodyHandler bodies = BodyHandler.create(false).setBodyLimit(CommandKind.LARGEST_BODY_BYTES);
    for (AdminRoute route : routes) {
      // The guard has a route of its own, so that no body is read for a caller whom it refuses.
      match(router, route).handler(request -> admit(request, route));
      if (route.access() == AdminRoute.Access.SIGNED) {
        match(router, route).handler(bodies);
      }
      match(router, route).handler(route.handler());
    }
    router
        .route()
        .useNormalizedPath(false)
        .handler(request -> request.fail(ApiError.notFound()))
        .failureHandler(AdminServer::sendError);
    return router;
  }

  private static Route match(Router router, AdminRoute route) {
    Route match = router.route(route.method(), route.path()).useNormalizedPath(false);
    return route.method().equals(HttpMethod.GET) ? match.method(HttpMethod.HEAD) : match;
  }

  private void admit(RoutingContext match, AdminRoute route) {
    HttpServerRequest request = match.request();
    AdminRoute.Access access = route.access();
    // The router also matches a path with a slash after it, and takes a target such as * for /.
    boolean isExact = LenientRequest.pathAsSent(request).equals(route.path());
    ApiError refusal = isExact ? guard.refusal(request, access) : ApiError.notFound();
    if (refusal == null && access == AdminRoute.Access.SIGNED && !hasBoundedBody(request)) {
      refusal = ApiError.badRequest("the body needs a Content-Length of at most 32MB");
    }
    if (refusal != null) {
      match.fail(refusal);
      return;
    }
    // BodyHandler would decode JSON that curl calls a form, and refuse an unknown Expect.
    request.headers().remove(HttpHeaders.CONTENT_TYPE).remove(HttpHeaders.EXPECT);
    match.next();
  }

  private static boolean hasBoundedBody(HttpServerRequest request) {
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    return length == null
        ? !request.headers().contains(HttpHeaders.TRANSFER_ENCODING)
        : Long.parseLong(length) <= CommandKind.LARGEST_BODY_BYTES;
  }

  private static void sendError(RoutingContext failed) {
    Throwable failure = failed.failure();
    FatalErrors.check(failure);
    ApiError error =
        failure instanceof ApiError known
            ? known
            : new ApiError(500, "INTERNAL_ERROR", String.valueOf(failure));
    if (!failed.response().headWritten()) {
      ObjectNode json = Json.MAPPER.createObjectNode();
      json.put("error_code", error.code).put("message", error.getMessage());
      AdminRoute.reply(failed.response(), error.status, json.toString());
    }
  }
}
