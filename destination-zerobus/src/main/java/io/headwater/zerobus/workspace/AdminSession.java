package io.headwater.zerobus.workspace;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.headwater.core.ddl.AdminException;
import io.headwater.core.ddl.AdminException.Kind;
import io.headwater.core.ddl.OperatorLogin;
import io.headwater.core.ddl.TableAdmin;
import io.headwater.core.destination.DeliveryFailure;
import io.headwater.core.destination.DeliveryFailure.Problem;
import io.headwater.core.destination.Destination.SchemaAnswer;
import io.headwater.core.egress.Egress;
import io.headwater.core.model.TableName;
import io.headwater.core.schema.CatalogApi;
import io.headwater.core.schema.TableSchema;
import io.headwater.core.uplink.UplinkMeter;
import io.headwater.zerobus.workspace.WorkspaceClient.Reply;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.jackson.DatabindCodec;
import java.time.Duration;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Calls the configured workspace, and no other host, as the gateway or as an operator. Blocks. Not
 * thread-safe.
 */
public final class AdminSession implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);
  private static final int MAX_PAGES = 20;

  private final boolean isOperator;
  private final String who;
  private final ZerobusFailures failures;
  private final WorkspaceClient workspace;
  private final UnityCatalog catalog;

  public AdminSession(WorkspaceSettings gateway, TableAdmin.Options options) throws AdminException {
    OperatorLogin operator = options.operator();
    WorkspaceSettings settings = gateway;
    String token = null;
    if (operator instanceof OperatorLogin.OauthClient client) {
      settings = withLogin(gateway, client.id(), client.secret());
    } else if (operator instanceof OperatorLogin.Bearer bearer) {
      // As the secret of the settings, the token is hidden in every failure.
      token = bearer.token();
      settings = withLogin(gateway, "operator", token);
    } else if (operator != null) {
      throw new AdminException(
          Kind.FATAL, "Databricks takes a token or a client, and not a service account's key");
    }
    this.isOperator = operator != null;
    this.who = isOperator ? "the operator" : "the gateway's service principal";
    this.failures = new ZerobusFailures(settings);
    Egress egress = new Egress(options.environment(), UplinkMeter.NONE);
    this.workspace = new WorkspaceClient(settings, egress, TIMEOUT, token);
    this.catalog = new UnityCatalog(settings, workspace);
  }

  public String who() {
    return who;
  }

  /** A table's columns, or null if it is missing. */
  public @Nullable TableSchema describe(TableName table) throws AdminException {
    SchemaAnswer answer = null;
    try {
      answer = catalog.answer(table);
    } catch (DeliveryFailure failure) {
      if (failure.problem() != Problem.TABLE) {
        throw explain(failure);
      }
    }
    if (catalog.isGateway(null)) {
      throw new AdminException(
          Kind.FATAL, "this destination is another gateway; run `table apply` there");
    } else if (answer != null && answer.schema() == null) {
      // A token that has expired gets 403 too, for which this call throws.
      call(CatalogApi.TABLES + table, null);
      throw lacks(Kind.REFUSED, "USE CATALOG, USE SCHEMA and SELECT for " + table, "");
    }
    return answer == null ? null : answer.schema();
  }

  /** Whether the workspace says that there is nothing at this path. */
  public boolean isMissing(String path) throws AdminException {
    return call(path, null).status() == 404;
  }

  /** A principal's privileges on a securable; none if that is missing or they are not shown. */
  public Set<String> privileges(String type, String name, String principal, boolean withInherited)
      throws AdminException {
    String path =
        "%s%spermissions/%s/%s?max_results=0&principal=%s"
            .formatted(
                CatalogApi.ROOT,
                withInherited ? "effective-" : "",
                type.toLowerCase(Locale.ROOT),
                name,
                UnityCatalog.encode(principal));
    Set<String> held = new HashSet<>();
    String next = "";
    for (int page = 0; page == 0 || (!next.isEmpty() && page < MAX_PAGES); page++) {
      Reply reply =
          call(path + (page == 0 ? "" : "&page_token=" + UnityCatalog.encode(next)), null);
      JsonNode json = reply.status() == 200 ? body(reply) : MissingNode.getInstance();
      for (JsonNode assignment : json.path("privilege_assignments")) {
        for (JsonNode one : assignment.path("privileges")) {
          held.add((withInherited ? one.path("privilege") : one).asText());
        }
      }
      next = json.path("next_page_token").asText("");
    }
    return held;
  }

  @Override
  public void close() {
    catalog.close();
  }

  /** GETs, or POSTs a body. The reply is the workspace's own, with 200, 400, 403 or 404. */
  Reply call(String path, @Nullable JsonObject body) throws AdminException {
    try {
      Reply reply = workspace.call(null, path, body == null ? null : body.encode());
      boolean isAnswer = Set.of(200, 400, 403, 404).contains(reply.status());
      if (!isAnswer || reply.json() == null || reply.refusesToken()) {
        throw failures.httpStatus(null, "a table's set-up", reply.status(), reply.body());
      }
      return reply;
    } catch (DeliveryFailure failure) {
      throw explain(failure);
    }
  }

  static JsonNode body(Reply reply) {
    return DatabindCodec.mapper().valueToTree(Objects.requireNonNull(reply.json()).getMap());
  }

  /** The workspace's words, with no secret that it may have echoed. */
  String hidden(String said) {
    return failures.of(Problem.OTHER, said).detail();
  }

  AdminException lacks(Kind kind, String privilege, String said) {
    String remedy = isOperator ? "" : " Grant that, or give an operator's --credentials.";
    String quote = said.isEmpty() ? "" : " Databricks said: " + hidden(said);
    return new AdminException(kind, who + " needs " + privilege + "." + remedy + quote);
  }

  private AdminException explain(DeliveryFailure failure) {
    Problem problem = failure.problem();
    if (problem == Problem.THROTTLED || problem == Problem.OTHER) {
      return new AdminException(Kind.PASSING, failure.detail());
    }
    String advice =
        isOperator && problem == Problem.CREDENTIALS
            ? "Check that the operator's credentials are for this workspace, and have not expired."
            : failure.advice();
    return new AdminException(Kind.FATAL, failure.detail() + ". " + advice);
  }

  private static WorkspaceSettings withLogin(WorkspaceSettings gateway, String id, String secret) {
    return new WorkspaceSettings(gateway.workspaceUrl(), gateway.endpoint(), id, secret);
  }
}
