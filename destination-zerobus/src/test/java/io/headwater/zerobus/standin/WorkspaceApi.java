package io.headwater.zerobus.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.model.TableName;
import io.vertx.core.Handler;
import io.vertx.core.MultiMap;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;

/** The workspace's HTTP side: OAuth tokens, table schemas, column tags, SQL and files. */
final class WorkspaceApi implements Handler<HttpServerRequest> {
  private static final String TABLES = "/api/2.1/unity-catalog/tables/";
  private static final Pattern TAGS =
      Pattern.compile(
          "/api/2\\.1/unity-catalog/entity-tag-assignments/columns/(.+)\\.([^.]+)/tags");

  /** The SDK takes the workspace id from the endpoint's first label, whatever that is. */
  private static final Pattern RESOURCE =
      Pattern.compile("api://databricks/workspaces/(127|localhost:\\d+)/zerobusDirectWriteApi");

  private static final String BASIC = basic(ZerobusStandIn.CLIENT_ID, ZerobusStandIn.CLIENT_SECRET);
  private static final String OPERATOR_SCOPE = "operator";
  private static final String PLAIN_SCOPE = "all-apis";

  private final Workspace workspace;
  private final Faults faults;
  private final IssuedTokens tokens;
  final FilesApi files = new FilesApi();
  final SqlApi sql;
  int schemaRequests;
  int tagRequests;
  int gzipReplies;

  WorkspaceApi(Workspace workspace, Faults faults, IssuedTokens tokens) {
    this.workspace = workspace;
    this.faults = faults;
    this.tokens = tokens;
    this.sql = new SqlApi(workspace);
  }

  @Override
  public void handle(HttpServerRequest request) {
    String authorization = request.getHeader("authorization");
    boolean isOperator =
        ("Bearer " + SqlApi.OPERATOR_TOKEN).equals(authorization)
            || OPERATOR_SCOPE.equals(tokens.scope(authorization));
    if (request.method() == HttpMethod.POST && request.path().equals("/oidc/v1/token")) {
      request.setExpectMultipart(true).endHandler(end -> token(request));
    } else if (request.path().equals("/portal")) {
      reply(request, 200, TokenAnswer.PORTAL_PAGE);
    } else if (!isOperator && !PLAIN_SCOPE.equals(tokens.scope(authorization))) {
      replyError(request, 401, "UNAUTHENTICATED");
    } else if (SqlApi.serves(request.path())) {
      request.bodyHandler(
          body -> {
            TokenAnswer answer = sql.answer(request, body, isOperator);
            reply(request, answer.status(), answer.body());
          });
    } else if (request.path().startsWith(FilesApi.PREFIX)) {
      if (!files.serve(request, withUsualHeaders(request.response()))) {
        replyError(request, 404, "NOT_FOUND");
      }
    } else {
      catalog(request);
    }
  }

  private void token(HttpServerRequest request) {
    TokenAnswer answer = faults.tokenAnswer == null ? judge(request) : faults.tokenAnswer;
    if (answer.status() / 100 == 3) {
      request.response().putHeader("location", "/portal");
    }
    reply(request, answer.status(), answer.body());
  }

  private TokenAnswer judge(HttpServerRequest request) {
    MultiMap form = request.formAttributes();
    if (basic(SqlApi.OPERATOR_ID, SqlApi.OPERATOR_SECRET)
        .equals(request.getHeader("authorization"))) {
      return tokens.mint(OPERATOR_SCOPE, null);
    }
    if (!BASIC.equals(request.getHeader("authorization"))) {
      return TokenAnswer.WRONG_CREDENTIALS;
    }
    if (!"client_credentials".equals(form.get("grant_type"))
        || !PLAIN_SCOPE.equals(form.get("scope"))) {
      return TokenAnswer.oauthError(400, "invalid_request", "Wrong grant_type or scope");
    }
    if (!form.contains("resource") && !form.contains("authorization_details")) {
      return tokens.mint(PLAIN_SCOPE, null);
    }
    if (!RESOURCE.matcher(String.valueOf(form.get("resource"))).matches()) {
      return TokenAnswer.oauthError(400, "invalid_target", "Unknown resource");
    }
    String table = requestedTable(String.valueOf(form.get("authorization_details")));
    return table == null || !workspace.gatewayMayWrite(table)
        ? TokenAnswer.oauthError(
            401,
            "invalid_authorization_details",
            "User is not authorized to the requested authorizations")
        : tokens.mint(table, form.get("authorization_details"));
  }

  /** Null unless the details ask for just the privileges that writing to one table needs. */
  private static @Nullable String requestedTable(String details) {
    try {
      JsonArray asked = new JsonArray(details);
      JsonObject onTable = asked.getJsonObject(2);
      onTable.remove("operations");
      String table = onTable.getString("object_full_path", "");
      JsonArray needed =
          JsonArray.of(
              privileges("CATALOG", table.substring(0, table.indexOf('.')), "USE CATALOG"),
              privileges("SCHEMA", table.substring(0, table.lastIndexOf('.')), "USE SCHEMA"),
              privileges("TABLE", table, "SELECT", "MODIFY"));
      return needed.equals(asked) ? table : null;
    } catch (DecodeException | ClassCastException | IndexOutOfBoundsException e) {
      return null;
    }
  }

  private static JsonObject privileges(String kind, String path, Object... privileges) {
    return JsonObject.of(
        "type",
        "unity_catalog_privileges",
        "privileges",
        JsonArray.of(privileges),
        "object_type",
        kind,
        "object_full_path",
        path);
  }

  private void catalog(HttpServerRequest request) {
    if (faults.schemasHidden) {
      replyError(request, 403, "PERMISSION_DENIED");
      return;
    }
    Matcher tags = TAGS.matcher(request.path());
    boolean asksForTags = tags.matches();
    String table = asksForTags ? tags.group(1) : request.path().replace(TABLES, "");
    StandInSchema schema = workspace.schema(table);
    schemaRequests += asksForTags ? 0 : 1;
    tagRequests += asksForTags ? 1 : 0;
    TokenAnswer instead = asksForTags ? faults.tagAnswer : faults.schemaAnswer;
    if (instead != null) {
      request.response().putHeader("location", "/portal");
      reply(request, instead.status(), instead.body());
    } else if (schema == null) {
      replyError(request, 404, "TABLE_DOES_NOT_EXIST");
    } else if (asksForTags) {
      JsonArray assigned =
          tags.group(2).equals(schema.rescueColumn())
              ? JsonArray.of(JsonObject.of("tag_key", "zerobus-rescue"))
              : JsonArray.of();
      reply(request, 200, JsonObject.of("tag_assignments", assigned).encode());
    } else {
      reply(request, 200, TableInfo.of(new TableName(table), schema).encode());
    }
  }

  private void replyError(HttpServerRequest request, int status, String code) {
    reply(request, status, JsonObject.of("error_code", code, "message", request.path()).encode());
  }

  /** About as many bytes of headers as a workspace sends. */
  private static HttpServerResponse withUsualHeaders(HttpServerResponse response) {
    return response
        .putHeader("date", "Wed, 04 Mar 2026 07:15:00 GMT")
        .putHeader("server", "databricks")
        .putHeader("strict-transport-security", "max-age=31536000; includeSubDomains; preload")
        .putHeader("vary", "Accept-Encoding")
        .putHeader("x-content-type-options", "nosniff")
        .putHeader("x-databricks-org-id", "1234567890123456")
        .putHeader("x-request-id", UUID.randomUUID().toString());
  }

  private void reply(HttpServerRequest request, int status, String body) {
    HttpServerResponse response =
        withUsualHeaders(request.response())
            .setStatusCode(status)
            .putHeader("content-type", body.startsWith("<") ? "text/html" : "application/json");
    if (faults.offersGzip
        && String.valueOf(request.getHeader("accept-encoding")).contains("gzip")) {
      gzipReplies++;
      response.putHeader("content-encoding", "gzip").end(gzip(body));
    } else {
      response.end(body);
    }
  }

  private static Buffer gzip(String body) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(body.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Buffer.buffer(bytes.toByteArray());
  }

  private static String basic(String id, String secret) {
    return "Basic " + Base64.getEncoder().encodeToString((id + ":" + secret).getBytes(UTF_8));
  }
}
