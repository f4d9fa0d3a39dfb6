package io.headwater.zerobus.metered;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headwater.core.concurrent.DaemonThreads;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.egress.Egress;
import io.headwater.core.egress.TokenCache;
import io.headwater.core.model.TableName;
import io.headwater.zerobus.sdk.SdkDestination;
import io.headwater.zerobus.workspace.WorkspaceClient;
import io.headwater.zerobus.workspace.WorkspaceSettings;
import io.headwater.zerobus.workspace.ZerobusFailures;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;

/**
 * The tokens with which Flight streams open: one for each table, minted as the SDK mints them and
 * kept until shortly before it expires. Thread-safe; no call blocks.
 */
final class TableTokens implements AutoCloseable {
  private static final int THREADS = 4;

  private final WorkspaceClient workspace;
  private final ZerobusFailures failures;
  private final String workspaceId;
  private final ExecutorService threads =
      DaemonThreads.pool("zerobus-tokens", THREADS, SdkDestination.MAX_PENDING_OPENS);
  private final TokenCache<TableName, String> tokens = new TokenCache<>(threads);

  TableTokens(WorkspaceSettings settings, Egress egress, Duration timeout) {
    this.workspace = new WorkspaceClient(settings, egress, timeout);
    this.failures = new ZerobusFailures(settings);
    this.workspaceId = settings.endpoint().getAuthority().split("\\.", 2)[0];
  }

  /** A token for the table. The future fails with a {@link DeliveryFailure}. */
  CompletableFuture<String> get(TableName table) {
    try {
      return tokens.get(table, () -> workspace.mint(table, form(table)));
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(
          failures.of(Problem.TIMEOUT, "earlier requests for tokens have no answer yet"));
    }
  }

  /** Forgets the token, unless another stream has had it renewed already. */
  void forget(TableName table, String refused) {
    tokens.forget(table, refused::equals);
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private String form(TableName table) {
    List<String> parts = table.parts();
    JsonArray details =
        JsonArray.of(
            privileges("CATALOG", parts.get(0), "USE CATALOG"),
            privileges("SCHEMA", parts.get(0) + "." + parts.get(1), "USE SCHEMA"),
            privileges("TABLE", table.name(), "SELECT", "MODIFY"));
    String resource = "api://databricks/workspaces/" + workspaceId + "/zerobusDirectWriteApi";
    return "grant_type=client_credentials&scope=all-apis&resource="
        + URLEncoder.encode(resource, UTF_8)
        + "&authorization_details="
        + URLEncoder.encode(details.encode(), UTF_8);
  }

  private static JsonObject privileges(String type, String path, String... names) {
    return new JsonObject()
        .put("type", "unity_catalog_privileges")
        .put("privileges", new JsonArray(List.of(names)))
        .put("object_type", type)
        .put("object_full_path", path);
  }
}
