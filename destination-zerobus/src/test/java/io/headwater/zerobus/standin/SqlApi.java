package io.headwater.zerobus.standin;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Warehouses, statements, and the reads of schemas and grants that go with them. A statement is
 * pending when it is submitted, and runs at a poll, so that those of several clients interleave. A
 * test may use the public members from any thread.
 */
public final class SqlApi {
  public static final String OPERATOR_TOKEN = "dapi0123456789abcdef";
  public static final String OPERATOR_ID = "0be7a702-0000-4000-8000-c11e271d0002";
  public static final String OPERATOR_SECRET = "operator-secret-19d2";

  private static final Pattern PATH =
      Pattern.compile(
          "/api/2\\.0/sql/(warehouses|statements)(?:/(\\d+)(/cancel)?)?"
              + "|/api/2\\.1/unity-catalog/(schemas|catalogs|(?:effective-)?permissions/\\w+)/(.+)");

  /** Every statement that was submitted. */
  public final List<String> submitted = new CopyOnWriteArrayList<>();

  /** How many more polls find the warehouse still starting. */
  public final AtomicInteger pollsUntilStarted = new AtomicInteger();

  public final AtomicInteger canceled = new AtomicInteger();

  /** The errors with which the next statements fail. */
  public final Queue<String> nextErrors = new ConcurrentLinkedQueue<>();

  private final Workspace workspace;
  private final Map<Integer, JsonObject> finished = new HashMap<>();

  SqlApi(Workspace workspace) {
    this.workspace = workspace;
  }

  /** Lets the gateway's own principal make tables in a schema, which then exists. */
  public void letGatewayCreateIn(String schema) {
    workspace.addSchemaWithGrants(schema);
    workspace.gatewayMayCreate = true;
  }

  static boolean serves(String path) {
    return PATH.matcher(path).matches();
  }

  TokenAnswer answer(HttpServerRequest request, Buffer body, boolean isOperator) {
    Matcher path = PATH.matcher(request.path());
    if (!path.matches() || path.group(4) != null) {
      return catalog(path.group(4), path.group(5));
    } else if (path.group(1).equals("warehouses")) {
      String state = pollsUntilStarted.get() > 0 ? "STARTING" : "RUNNING";
      return ok(
          JsonObject.of(
              "warehouses",
              JsonArray.of(
                  JsonObject.of("id", "b16", "name", "Big", "state", "STOPPED"),
                  JsonObject.of("id", "5a11", "name", "Small", "state", state))));
    } else if (path.group(2) == null) {
      return submit(body.toJsonObject());
    } else if (path.group(3) != null) {
      canceled.incrementAndGet();
      return ok(new JsonObject());
    }
    int id = Integer.parseInt(path.group(2));
    return ok(
        pollsUntilStarted.getAndUpdate(left -> Math.max(0, left - 1)) > 0
            ? statement(id, "PENDING")
            : finished.computeIfAbsent(id, first -> run(id, isOperator)));
  }

  private TokenAnswer submit(JsonObject request) {
    if (!Set.of("b16", "5a11").contains(request.getString("warehouse_id"))
        || !request.getString("wait_timeout", "10s").matches("(0|[5-9]|[1-4]\\d|50)s")) {
      return error(400, "INVALID_PARAMETER_VALUE");
    }
    submitted.add(request.getString("statement"));
    return ok(statement(submitted.size() - 1, "PENDING"));
  }

  private JsonObject run(int id, boolean isOperator) {
    try {
      if (!nextErrors.isEmpty()) {
        throw new IllegalArgumentException(nextErrors.remove());
      }
      List<String> values = new Statements(workspace).run(submitted.get(id), isOperator);
      JsonArray rows = new JsonArray(values.stream().map(JsonArray::of).toList());
      return statement(id, "SUCCEEDED").put("result", JsonObject.of("data_array", rows));
    } catch (IllegalArgumentException e) {
      JsonObject failed = statement(id, "FAILED");
      JsonObject error = JsonObject.of("error_code", "BAD_REQUEST", "message", e.getMessage());
      failed.getJsonObject("status").put("error", error);
      return failed;
    }
  }

  private TokenAnswer catalog(String resource, String name) {
    if (!workspace.exists(name)) {
      return error(404, "NOT_FOUND");
    } else if (!resource.contains("permissions") || !workspace.granted.contains(name)) {
      return ok(new JsonObject());
    }
    String type = resource.substring(resource.indexOf('/') + 1).toUpperCase(Locale.ROOT);
    List<String> held = type.equals("TABLE") ? List.of("SELECT", "MODIFY") : List.of("USE_" + type);
    List<?> privileges =
        resource.startsWith("effective")
            ? held.stream().map(one -> JsonObject.of("privilege", one)).toList()
            : held;
    JsonObject assignment =
        JsonObject.of(
            "principal", ZerobusStandIn.CLIENT_ID, "privileges", new JsonArray(privileges));
    return ok(JsonObject.of("privilege_assignments", JsonArray.of(assignment)));
  }

  private static JsonObject statement(int id, String state) {
    return JsonObject.of("statement_id", "" + id, "status", JsonObject.of("state", state));
  }

  private static TokenAnswer ok(JsonObject body) {
    return new TokenAnswer(200, body.encode());
  }

  private static TokenAnswer error(int status, String code) {
    return new TokenAnswer(status, JsonObject.of("error_code", code, "message", code).encode());
  }
}
