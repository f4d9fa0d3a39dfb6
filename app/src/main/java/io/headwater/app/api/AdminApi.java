package io.headwater.app.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.AdminRoute;
import io.headwater.app.admin.AdminRoute.Access;
import io.headwater.app.admin.ApiError;
import io.headwater.app.admin.CommandRunner;
import io.headwater.app.console.ConsoleApi;
import io.headwater.app.devices.DevicesApi;
import io.headwater.app.json.Json;
import io.headwater.app.metrics.MetricsPage;
import io.headwater.app.run.Gateway;
import io.headwater.app.run.RunningDestination;
import io.headwater.core.forward.badrows.BadRowReporters.BadRowReport;
import io.headwater.core.status.Health;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The list of all requests that the admin listener answers. */
public final class AdminApi {
  private static final List<AdminCommand<Gateway, ?, ?>> ON_GATEWAY =
      List.of(
          ControlApi.RELOAD,
          ControlApi.RELOAD_CLIENTS,
          ControlApi.ROTATIONS,
          ControlApi.DRAIN,
          ControlApi.RETRY,
          ControlApi.PAUSE,
          ControlApi.RESUME,
          ControlApi.LOGS);
  private static final List<AdminCommand<StoreContext, ?, ?>> ON_STORE =
      List.of(
          DeadLetterApi.LIST,
          DeadLetterApi.COUNT,
          DeadLetterApi.REPLAY,
          DeadLetterApi.PURGE,
          DeadLetterApi.IMPORT,
          QueueApi.LIST,
          QueueApi.EXPORT,
          QueueApi.IMPORT,
          QueueApi.MOVE,
          QueueApi.CLEAR,
          QueueApi.VERIFY,
          SampleApi.COMMAND,
          TableApi.KEPT_SCHEMA,
          TableApi.WRITE_ROW);

  private AdminApi() {}

  public static List<AdminRoute> routes(Gateway gateway) {
    CommandRunner runner = new CommandRunner();
    StoreContext context =
        new StoreContext(gateway.store(), gateway.destinations(), gateway::retryNow);
    List<AdminRoute> routes = new ArrayList<>(ConsoleApi.routes(gateway, runner));
    routes.add(AdminRoute.get("/healthz", Access.HEALTH, () -> liveness(gateway.destinations())));
    routes.add(AdminRoute.get("/readyz", Access.HEALTH, () -> readiness(gateway.isReady())));
    routes.add(AdminRoute.get("/api/status", Access.STATUS, gateway::status));
    routes.add(new MetricsPage(gateway::status).route());
    routes.add(runner.route(SqlApi.COMMAND, new SqlApi(gateway.store(), gateway.destinations())));
    routes.add(runner.route(TailApi.COMMAND, gateway.traffic()));
    routes.add(runner.route(DevicesApi.COMMAND, new DevicesApi(gateway)));
    ON_GATEWAY.forEach(command -> routes.add(runner.route(command, gateway)));
    ON_STORE.forEach(command -> routes.add(runner.route(command, context)));
    return routes;
  }

  /** The answer to /healthz. It may be public, so it omits reasons, which can quote a row. */
  private static JsonNode liveness(List<RunningDestination> destinations) {
    ObjectNode json = Json.MAPPER.createObjectNode().put("alive", true);
    List<BadRowReport> reports =
        destinations.stream().flatMap(one -> one.forwarder().badRows().values().stream()).toList();
    if (!reports.isEmpty()) {
      json.put("health", Health.DEGRADED.label())
          .put("rejected_rows", reports.stream().mapToLong(BadRowReport::rows).sum())
          .put("search_streams", reports.stream().mapToLong(BadRowReport::streams).sum())
          .put("advice", "Rows are rejected. Run `headwater status` for the reason and the fix.");
    }
    return json;
  }

  private static Map<String, Boolean> readiness(boolean isReady) throws ApiError {
    if (!isReady) {
      throw ApiError.unavailable(
          "the gateway is starting, draining or stopping, or its disk is failing");
    }
    return Map.of("ready", true);
  }
}
