package io.headwater.zerobus.workspace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.concurrent.Completions;
import io.headwater.core.concurrent.DaemonThreads;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.egress.Egress;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.CatalogApi;
import io.headwater.core.schema.Column;
import io.headwater.core.schema.ColumnType;
import io.headwater.core.schema.TableSchema;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** Reads tables' columns and rescue tags from Unity Catalog, on threads of its own. Thread-safe. */
public final class UnityCatalog implements AutoCloseable {
  private static final String SCHEMA = "a table's schema";
  private static final int THREADS = 2;
  private static final int MAX_WAITING = 1024;
  private static final int MAX_TAG_PAGES = 20;

  private enum Tag {
    RESCUE,
    NONE,
    NOT_SHOWN
  }

  private final WorkspaceClient workspace;
  private final ZerobusFailures failures;
  private final ExecutorService threads =
      DaemonThreads.pool("zerobus-catalog", THREADS, MAX_WAITING);

  /** Null until the workspace has answered. */
  private volatile @Nullable Boolean isGateway;

  public UnityCatalog(WorkspaceSettings settings, Egress egress, Duration timeout) {
    this(settings, new WorkspaceClient(settings, egress, timeout));
  }

  UnityCatalog(WorkspaceSettings settings, WorkspaceClient workspace) {
    this.workspace = workspace;
    this.failures = new ZerobusFailures(settings);
  }

  public WorkspaceTraffic traffic() {
    return workspace.traffic();
  }

  /** Whether the workspace is another gateway. Until it answers, a kept schema tells. */
  public boolean isGateway(@Nullable TableSchema kept) {
    return Objects.requireNonNullElse(isGateway, kept != null && kept.isGateways());
  }

  public CompletableFuture<SchemaAnswer> schema(TableName table) {
    try {
      return Completions.call(threads, () -> answer(table));
    } catch (RejectedExecutionException e) {
      String busy = MAX_WAITING + " earlier requests for schemas have no answer yet";
      return CompletableFuture.failedFuture(
          threads.isShutdown() ? ZerobusFailures.closed() : failures.of(Problem.TIMEOUT, busy));
    }
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  /** Reads a schema on the caller's thread. Blocks. */
  SchemaAnswer answer(TableName table) throws DeliveryFailure {
    try {
      return read(table);
    } catch (RuntimeException otherLayout) {
      throw failures.notTheWorkspace(SCHEMA);
    }
  }

  private SchemaAnswer read(TableName table) throws DeliveryFailure {
    WorkspaceClient.Reply reply = workspace.get(table, CatalogApi.TABLES + table);
    JsonObject error = reply.status() == 200 ? null : reply.json();
    if (error != null && error.getValue(CatalogApi.GATEWAY_STATE) instanceof String state) {
      isGateway = true;
      return state.equals(CatalogApi.GROWING)
          ? SchemaAnswer.of(TableSchema.growing(List.of()).asGateways())
          : SchemaAnswer.REFUSED;
    } else if (reply.status() == 403 && error != null) {
      // A gateway also answers so, for a table that its client may not write.
      isGateway = Objects.requireNonNullElse(isGateway, false);
      return SchemaAnswer.REFUSED;
    }
    JsonObject described = body(table, reply);
    boolean saysGateway = described.containsKey(CatalogApi.GATEWAY_STATE);
    isGateway = saysGateway;
    List<Column> columns = CatalogTypes.columns(described.getJsonArray("columns", new JsonArray()));
    if (columns.isEmpty()) {
      // A principal that may only browse the table is shown its name alone.
      if (described.containsKey("name")) {
        return SchemaAnswer.REFUSED;
      }
      throw failures.notTheWorkspace(SCHEMA);
    }
    SchemaAnswer answer = withRescueColumn(table, columns);
    TableSchema schema = Objects.requireNonNull(answer.schema());
    return saysGateway ? new SchemaAnswer(schema.asGateways(), answer.refused()) : answer;
  }

  private SchemaAnswer withRescueColumn(TableName table, List<Column> columns)
      throws DeliveryFailure {
    boolean refused = false;
    for (Column column : columns) {
      boolean canRescue = column.nullable() && column.type() == ColumnType.Scalar.VARIANT;
      Tag tag = canRescue ? tag(table, column) : Tag.NONE;
      if (tag == Tag.RESCUE) {
        return SchemaAnswer.of(TableSchema.fixed(columns, column.name()));
      }
      refused |= tag == Tag.NOT_SHOWN;
    }
    return new SchemaAnswer(TableSchema.fixed(columns, null), refused);
  }

  private Tag tag(TableName table, Column column) throws DeliveryFailure {
    String path = CatalogApi.COLUMNS + table + "." + encode(column.name()) + CatalogApi.TAGS;
    String query = "";
    for (int page = 0; page < MAX_TAG_PAGES; page++) {
      WorkspaceClient.Reply reply = workspace.get(table, path + query);
      if ((reply.status() == 403 || reply.status() == 404) && reply.json() != null) {
        return Tag.NOT_SHOWN;
      }
      JsonObject tags = body(table, reply);
      if (CatalogTypes.objects(tags.getJsonArray("tag_assignments", new JsonArray()))
          .anyMatch(tag -> CatalogApi.RESCUE_TAG.equals(tag.getValue("tag_key")))) {
        return Tag.RESCUE;
      }
      if (!(tags.getValue("next_page_token") instanceof String next) || next.isEmpty()) {
        return Tag.NONE;
      }
      query = "?page_token=" + encode(next);
    }
    return Tag.NOT_SHOWN;
  }

  private JsonObject body(TableName table, WorkspaceClient.Reply reply) throws DeliveryFailure {
    JsonObject json = reply.json();
    if (reply.status() != 200) {
      throw failures.schemaStatus(table, SCHEMA, reply.status(), reply.body());
    }
    if (json == null) {
      throw failures.notTheWorkspace(SCHEMA);
    }
    return json;
  }

  static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
