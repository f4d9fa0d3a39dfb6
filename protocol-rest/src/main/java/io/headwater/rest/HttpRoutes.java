package io.headwater.rest;

import io.headwater.core.net.LenientRequest;
import io.headwater.core.net.SocketServer;
import io.headwater.core.redact.Credentials;
import io.headwater.core.schema.CatalogApi;
import io.headwater.core.source.PathService;
import io.headwater.core.text.Text;
import io.headwater.rest.HttpError.Code;
import io.headwater.rest.HttpReplies.ErrorFormat;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The listener's paths. A route's handler reads a request's head and gives it to the connection,
 * which reads the body within the budget. Every refusal, early or late, fails the route, and its
 * failure handler picks the form of the error's body.
 */
final class HttpRoutes {
  private static final String INGEST = "/ingest/*";
  private static final String INSERT = "/zerobus/v1/tables/:table/insert";

  private final Router router;
  private final SocketServer server;

  private interface HeadOfRoute {
    RequestHead read(HttpServerRequest request, RoutingContext match) throws HttpError;
  }

  HttpRoutes(Vertx vertx, SocketServer server, HeadReader heads, List<PathService> services) {
    this.router = Router.router(vertx);
    this.server = server;
    // The busiest paths come first, since the routes are tried in order.
    serve(
        router.route(INGEST).method(HttpMethod.POST).method(HttpMethod.PUT),
        (request, match) -> heads.ingestBody(request));
    serve(router.post(INSERT), (request, match) -> heads.insert(request, tableOf(match)));
    serve(router.get(INGEST), (request, match) -> heads.ingestQuery(request));
    serve(router.route(INGEST), (request, match) -> heads.refuseIngestMethod(request));
    serve(
        router.route(INSERT),
        (request, match) -> {
          tableOf(match); // A malformed name is the first thing to mend.
          throw HttpError.wrongMethod(request, "POST");
        });
    postOnly(TokenEndpoint.PATH, (request, match) -> heads.token(request), TokenEndpoint::error);
    serveInflux(heads);
    for (String below : List.of(CatalogApi.TABLES, CatalogApi.COLUMNS)) {
      serve(
          router.getWithRegex(Pattern.quote(below) + ".+"),
          (request, match) -> heads.catalog(request));
    }
    for (PathService service : services) {
      ErrorFormat format =
          (request, error) ->
              service.error(HeadReader.contentType(request), error.code().status(), error.reason());
      for (String path : service.paths()) {
        postOnly(path, (request, match) -> heads.serviceOrToken(request, path, service), format);
      }
    }
    serve(router.route(), (request, match) -> refusePath(request))
        .failureHandler(failed -> sendError(failed, HttpReplies::jsonError));
  }

  void route(HttpServerRequest request) {
    String path = LenientRequest.pathAsSent(request);
    if (path.startsWith("/ingest/")) {
      // HeadReader reads the source itself, so the Router need not copy and decode it.
      path = "/ingest/";
    } else if (path.startsWith("/zerobus/")) {
      // Firmware that forgets the ? puts its credentials in the path, even after /insert.
      path = Credentials.outOfPath(path).value();
    }
    router.handle(new LenientRequest(request, path));
  }

  private void serveInflux(HeadReader heads) {
    postOnly(
        InfluxEndpoints.WRITE_V1,
        (request, match) -> InfluxEndpoints.write(heads, request, "db"),
        InfluxEndpoints::errorOfVersion1);
    postOnly(
        InfluxEndpoints.WRITE_V2,
        (request, match) -> InfluxEndpoints.write(heads, request, "bucket"),
        InfluxEndpoints::errorOfVersion2);
    serveExactly(
        InfluxEndpoints.QUERY,
        List.of(HttpMethod.GET, HttpMethod.POST),
        (request, match) -> InfluxEndpoints.query(heads, request),
        InfluxEndpoints::errorOfQuery);
    serveExactly(
        InfluxEndpoints.PING,
        List.of(HttpMethod.GET, HttpMethod.HEAD),
        (request, match) -> InfluxEndpoints.ping(heads, request),
        InfluxEndpoints::errorOfQuery);
  }

  private void postOnly(String path, HeadOfRoute head, ErrorFormat format) {
    serveExactly(path, List.of(HttpMethod.POST), head, format);
  }

  /** Routes by a regular expression, since a plain path would also match with a slash after it. */
  private void serveExactly(
      String path, List<HttpMethod> methods, HeadOfRoute head, ErrorFormat format) {
    String allowed = methods.stream().map(HttpMethod::name).collect(Collectors.joining(", "));
    HeadOfRoute checked =
        (request, match) -> {
          if (!methods.contains(request.method())) {
            throw HttpError.wrongMethod(request, allowed);
          }
          return head.read(request, match);
        };
    serve(router.routeWithRegex(Pattern.quote(path)), checked)
        .failureHandler(failed -> sendError(failed, format));
  }

  private Route serve(Route route, HeadOfRoute head) {
    return route.useNormalizedPath(false).handler(match -> begin(match, head));
  }

  private void begin(RoutingContext match, HeadOfRoute head) {
    HttpServerRequest request = match.request();
    try {
      if (request.decoderResult().isFailure()) {
        throw HttpError.malformed(request.decoderResult().cause());
      }
      connectionOf(match).begin(match, head.read(request, match));
    } catch (HttpError refused) {
      match.fail(refused);
    }
  }

  private void sendError(RoutingContext failed, ErrorFormat format) {
    connectionOf(failed).sendError(failed.request(), failed.failure(), format);
  }

  private RestConnection connectionOf(RoutingContext match) {
    return (RestConnection) Objects.requireNonNull(server.handlerOf(match.request()));
  }

  private static String tableOf(RoutingContext match) throws HttpError {
    return UrlText.decodePath(match.pathParam("table"));
  }

  private static RequestHead refusePath(HttpServerRequest request) throws HttpError {
    String path = Credentials.outOfPath(LenientRequest.pathAsSent(request)).value();
    // InfluxDB's password, in a query that lost its ?.
    path = path.replaceAll("&p=[^&]*", "");
    String advice = ": POST to /ingest/{source} or /zerobus/v1/tables/{table}/insert";
    throw new HttpError(Code.NOT_FOUND, "nothing is served at " + Text.quote(path) + advice);
  }
}
