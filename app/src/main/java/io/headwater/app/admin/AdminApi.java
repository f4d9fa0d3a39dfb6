package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.backlog.Operation;
import io.headwater.core.ingest.ListenException;
import io.headwater.core.model.Address;
import io.headwater.core.model.Sizes;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import java.io.IOException;

/** The admin listener. Health and status are open to all who reach it; the rest needs the token. */
public final class AdminApi extends VerticleBase {
  /** Enough to import the largest record, written as JSON. */
  private static final int MAX_BODY_BYTES = 64 * Sizes.MB;

  private static final int IDLE_TIMEOUT_SECONDS = 150;
  private static final int MAX_CONNECTIONS = 256;

  private final AdminToken token;
  private final StatusReport status;
  private final SqlApi sql;
  private final OperationsApi operations;
  private volatile Address address;
  private int connections;

  public AdminApi(
      Address address,
      AdminToken token,
      StatusReport status,
      SqlApi sql,
      OperationsApi operations) {
    this.operations = operations;
    this.address = address;
    this.token = token;
    this.status = status;
    this.sql = sql;
  }

  /** With the real port, once started. */
  public Address address() {
    return address;
  }

  @Override
  public Future<?> start() {
    return vertx
        .createHttpServer(
            new HttpServerOptions()
                .setIdleTimeout(IDLE_TIMEOUT_SECONDS)
                .setHttp2ClearTextEnabled(false))
        .connectionHandler(
            connection -> {
              connection.closeHandler(closed -> connections--);
              if (++connections > MAX_CONNECTIONS) {
                connection.close();
              }
            })
        .requestHandler(this::handle)
        .listen(address.port(), address.host())
        .recover(cause -> Future.failedFuture(new ListenException("admin", address, cause)))
        .map(server -> address = new Address(address.host(), server.actualPort()));
  }

  private void handle(HttpServerRequest request) {
    Operation operation = Operation.at(request.path());
    Future<?> done =
        operation != null
            ? signedBody(request)
                .compose(body -> operations.start(operation, body, request.response()))
            : answer(request).onSuccess(json -> reply(request, 200, json));
    done.onFailure(failure -> refuse(request, failure));
  }

  private Future<String> answer(HttpServerRequest request) {
    String method = request.method().name().replace("HEAD", "GET");
    return switch (method + " " + request.path()) {
      case "GET /healthz" -> Future.succeededFuture("{\"alive\":true}");
      case "GET /readyz" ->
          status.isReady()
              ? Future.succeededFuture("{\"ready\":true}")
              : Future.failedFuture(
                  new ApiError(
                      503,
                      "TEMPORARILY_UNAVAILABLE",
                      "the gateway is starting or stopping, or its disk is failing"));
      case "GET /api/status" -> Future.succeededFuture(status.toJson().toString());
      case "POST /api/sql" ->
          signedBody(request)
              .compose(AdminApi::parse)
              .compose(body -> sql.query(body.path("sql").asText(), context));
      default ->
          Future.failedFuture(
              new ApiError(
                  404,
                  "NOT_FOUND",
                  "the admin listener has GET /healthz, /readyz and /api/status; records go to the"
                      + " http listener"));
    };
  }

  private Future<Buffer> signedBody(HttpServerRequest request) {
    if (!token.isIn(request.getHeader(HttpHeaders.AUTHORIZATION))) {
      return Future.failedFuture(
          new ApiError(
              401,
              "UNAUTHENTICATED",
              "send the contents of admin.token, from the data directory, as a bearer token"));
    }
    String length = request.getHeader(HttpHeaders.CONTENT_LENGTH);
    if (length == null || Long.parseLong(length) > MAX_BODY_BYTES) {
      return Future.failedFuture(
          ApiError.badRequest("the body needs a Content-Length of at most 64MB"));
    }
    return request.body();
  }

  private static Future<JsonNode> parse(Buffer body) {
    try {
      return Future.succeededFuture(Json.MAPPER.readTree(body.getBytes()));
    } catch (IOException e) {
      return Future.failedFuture(ApiError.badRequest("the body is not JSON"));
    }
  }

  private static void refuse(HttpServerRequest request, Throwable failure) {
    ApiError error =
        failure instanceof ApiError known
            ? known
            : new ApiError(500, "INTERNAL_ERROR", String.valueOf(failure));
    reply(request, error.status(), error.toJson());
  }

  private static void reply(HttpServerRequest request, int status, String json) {
    request
        .response()
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
        .end(json + "\n");
  }
}
