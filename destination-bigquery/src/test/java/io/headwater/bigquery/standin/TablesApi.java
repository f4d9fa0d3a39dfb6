package io.headwater.bigquery.standin;

import com.google.cloud.bigquery.storage.v1.TableFieldSchema;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Mode;
import com.google.cloud.bigquery.storage.v1.TableFieldSchema.Type;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The REST API's datasets, tables and table policies, on the tables of the Storage Write API. A
 * test may use the public members from any thread.
 */
public final class TablesApi {
  public static final String OPERATOR_TOKEN = "ya29.operator";

  static final String PREFIX = "/bigquery/v2/projects/";

  private static final Pattern PATH =
      Pattern.compile(PREFIX + "([\\w-]+)/datasets(?:/(\\w+)(/tables(?:/([\\w-]+)(:\\w+)?)?)?)?");
  private static final Map<Type, String> LEGACY_NAMES =
      Map.of(
          Type.INT64, "INTEGER", Type.DOUBLE, "FLOAT", Type.BOOL, "BOOLEAN", Type.STRUCT, "RECORD");

  /** Each dataset's location. */
  public final Map<String, String> datasets = new ConcurrentHashMap<>();

  /** Each table's policy, as it was last set. */
  public final Map<String, JsonObject> policies = new ConcurrentHashMap<>();

  /** How many requests have changed something. */
  public final AtomicInteger changes = new AtomicInteger();

  /** Whether anyone but the operator may only read. */
  public final AtomicBoolean needsOperator = new AtomicBoolean();

  private final Map<String, List<TableFieldSchema>> tables;

  private static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final int status;

    Refused(int status, String message) {
      super(message);
      this.status = status;
    }
  }

  TablesApi(Map<String, List<TableFieldSchema>> tables) {
    this.tables = tables;
  }

  void answer(HttpServerRequest request) {
    request.bodyHandler(
        body -> {
          HttpServerResponse response = request.response();
          try {
            response.end(serve(request, body.length() == 0 ? null : body.toJsonObject()).encode());
          } catch (Refused e) {
            JsonObject error = JsonObject.of("code", e.status, "message", e.getMessage());
            response.setStatusCode(e.status).end(JsonObject.of("error", error).encode());
          }
        });
  }

  private JsonObject serve(HttpServerRequest request, JsonObject body) {
    Matcher path = PATH.matcher(request.path());
    require(path.matches(), 400, "Invalid path");
    String dataset = path.group(1) + "." + path.group(2);
    String table = dataset + "." + path.group(4);
    require(path.group(4) == null || tables.containsKey(table), 404, "Not found: Table " + table);
    if (path.group(2) != null && path.group(4) == null) {
      boolean hasTables = tables.keySet().stream().anyMatch(one -> one.startsWith(dataset + "."));
      require(hasTables || datasets.containsKey(dataset), 404, "Not found: Dataset " + dataset);
    }
    if (body == null) {
      return path.group(4) == null ? new JsonObject() : describe(table);
    } else if (":getIamPolicy".equals(path.group(5))) {
      return policies.getOrDefault(table, JsonObject.of("etag", "ACAB"));
    }
    boolean isOperator = ("Bearer " + OPERATOR_TOKEN).equals(request.getHeader("authorization"));
    require(isOperator || !needsOperator.get(), 403, "Access Denied");
    if (path.group(2) == null) {
      String id = body.getJsonObject("datasetReference").getString("datasetId");
      String old = datasets.putIfAbsent(path.group(1) + "." + id, body.getString("location"));
      require(old == null, 409, "Already Exists");
    } else if (path.group(4) == null) {
      String id = body.getJsonObject("tableReference").getString("tableId");
      require(
          tables.putIfAbsent(dataset + "." + id, fieldsOf(body)) == null, 409, "Already Exists");
    } else if (path.group(5) != null) {
      policies.put(table, body.getJsonObject("policy"));
    } else {
      patch(request, table, fieldsOf(body));
    }
    changes.incrementAndGet();
    return body;
  }

  private void patch(HttpServerRequest request, String table, List<TableFieldSchema> fields) {
    require("PATCH".equals(request.getHeader("x-http-method-override")), 400, "Not a PATCH");
    String etag = request.getHeader("if-match");
    require(etag == null || etag.equals(describe(table).getString("etag")), 412, "Precondition");
    require(fields.containsAll(tables.get(table)), 400, "Provided Schema does not match Table");
    tables.put(table, fields);
  }

  private JsonObject describe(String table) {
    List<TableFieldSchema> fields = tables.get(table);
    return JsonObject.of(
        "etag", "e" + fields.hashCode(), "schema", JsonObject.of("fields", json(fields)));
  }

  private static JsonArray json(List<TableFieldSchema> fields) {
    JsonArray all = new JsonArray();
    for (TableFieldSchema field : fields) {
      all.add(
          JsonObject.of("name", field.getName(), "mode", field.getMode().name())
              .put("type", LEGACY_NAMES.getOrDefault(field.getType(), field.getType().name()))
              .put("maxLength", Long.toString(field.getMaxLength()))
              .put("fields", json(field.getFieldsList())));
    }
    return all;
  }

  private static List<TableFieldSchema> fieldsOf(JsonObject table) {
    return parse(table.getJsonObject("schema").getJsonArray("fields"));
  }

  private static List<TableFieldSchema> parse(JsonArray fields) {
    Map<String, TableFieldSchema> parsed = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      JsonObject field = fields.getJsonObject(i);
      String name = field.getString("name");
      String type = field.getString("type").replace("FLOAT64", "FLOAT");
      require(
          !name.matches("(?is)_(file|table)_.*|.*[`\\\\\"$().;\\p{Cc}].*"), 400, "Invalid name");
      TableFieldSchema column =
          TableFieldSchema.newBuilder()
              .setName(name)
              .setMode(Mode.valueOf(field.getString("mode", "NULLABLE")))
              .setType(
                  Stream.of(Type.values())
                      .filter(one -> type.equals(one.name()) || type.equals(LEGACY_NAMES.get(one)))
                      .findAny()
                      .orElseThrow(() -> new Refused(400, "Invalid type " + type)))
              .setMaxLength(Long.parseLong(field.getString("maxLength", "0")))
              .addAllFields(parse(field.getJsonArray("fields", new JsonArray())))
              .build();
      require(parsed.put(name.toLowerCase(Locale.ROOT), column) == null, 400, "Duplicate " + name);
    }
    return List.copyOf(parsed.values());
  }

  private static void require(boolean condition, int status, String message) {
    if (!condition) {
      throw new Refused(status, message);
    }
  }
}
