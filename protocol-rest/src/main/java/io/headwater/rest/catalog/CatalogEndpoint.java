package io.headwater.rest.catalog;

import io.headwater.core.auth.Principal;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.ingest.Intake;
import io.headwater.core.ingest.Message;
import io.headwater.core.model.Refusal;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.CatalogApi;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.source.TableSchemas;
import io.headwater.core.text.Text;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Describes a table, or a column's tags, to a sender that may write the table. */
public record CatalogEndpoint(TableSchemas schemas) {
  /** A reply. One that has no columns to show is no fault of the sender, and so no refusal. */
  public record Answer(int status, JsonObject body) {}

  /**
   * Answers a GET, on any thread, or fails with a {@link Refusal}.
   *
   * @param path decoded, and below {@link CatalogApi#TABLES} or {@link CatalogApi#COLUMNS}
   * @param intake the principal's, which is only asked for its permissions
   */
  public CompletableFuture<Answer> answer(String path, Principal principal, Intake intake) {
    boolean isForTags = path.startsWith(CatalogApi.COLUMNS);
    String name = path.substring((isForTags ? CatalogApi.COLUMNS : CatalogApi.TABLES).length());
    List<String> parts = List.of(name.split("\\.", 4));
    boolean namesColumn = isForTags && parts.size() == 4 && name.endsWith(CatalogApi.TAGS);
    String column = namesColumn ? parts.get(3) : null;
    TableName table = TableName.parse(namesColumn ? String.join(".", parts.subList(0, 3)) : name);
    try {
      if (table == null) {
        throw new Refusal(
            Refusal.Kind.NO_TABLE, Text.quote(name) + " is not of the form " + TableName.FORM);
      }
      intake.requireAllowed(new Message(table.name(), table.name(), List.of(), new byte[0]));
    } catch (Refusal why) {
      return CompletableFuture.failedFuture(why);
    }
    if (principal.isAnonymous()) {
      // Anybody may write here, which is no leave to read with the gateway's credentials.
      String why = "only a client that has signed in is shown a table's columns";
      return CompletableFuture.completedFuture(error(403, "PERMISSION_DENIED", why, "hidden"));
    }
    return schemas
        .of(table)
        .handle((shown, failure) -> failure == null ? reply(table, column, shown) : unknown(table));
  }

  /** {@code tagsPath} is a column's name with the end of the path, or null for the table. */
  private static Answer reply(TableName table, @Nullable String tagsPath, SchemaAnswer shown) {
    TableSchema schema = shown.schema();
    if (schema == null || (tagsPath != null && shown.refused())) {
      String why = "the gateway's destinations hide the columns of %s, or differ in them";
      return error(403, "PERMISSION_DENIED", why.formatted(table), "hidden");
    } else if (!schema.isFixed()) {
      // A reply with no columns would have Vector drop every field.
      String why = "%s has no fixed columns to show, since the gateway adds them as rows need them";
      return error(403, "PERMISSION_DENIED", why.formatted(table), CatalogApi.GROWING);
    } else if (tagsPath == null) {
      return new Answer(200, TableJson.of(table, schema).put(CatalogApi.GATEWAY_STATE, "known"));
    }
    JsonArray tags = new JsonArray();
    if (schema.rescueColumn() != null && tagsPath.equals(schema.rescueColumn() + CatalogApi.TAGS)) {
      tags.add(JsonObject.of("tag_key", CatalogApi.RESCUE_TAG));
    }
    return new Answer(200, JsonObject.of("tag_assignments", tags));
  }

  private static Answer unknown(TableName table) {
    String why = "the gateway could not read the columns of %s: its status says why";
    return error(503, "UNAVAILABLE", why.formatted(table), "unknown");
  }

  private static Answer error(int status, String code, String message, String state) {
    return new Answer(
        status,
        JsonObject.of("error_code", code, "message", message, CatalogApi.GATEWAY_STATE, state));
  }
}
