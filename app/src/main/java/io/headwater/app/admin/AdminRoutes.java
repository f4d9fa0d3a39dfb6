package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminRoute.Access;
import io.headwater.app.backlog.Operation;
import io.headwater.app.run.Delivery;
import io.headwater.app.run.Gateway;
import io.headwater.local.LocalDestination;
import io.vertx.core.Future;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** All that the admin listener answers. */
public final class AdminRoutes {
  private static final Logger LOG = LoggerFactory.getLogger(AdminRoutes.class);

  private AdminRoutes() {}

  public static List<AdminRoute> of(Gateway gateway) {
    StatusReport status = new StatusReport(gateway);
    SqlApi sql = sql(gateway);
    OperationsApi operations = new OperationsApi(gateway.core().operator());
    List<AdminRoute> routes = new ArrayList<>();
    routes.add(
        AdminRoute.json(
            "GET", "/healthz", Access.HEALTH, body -> Future.succeededFuture("{\"alive\":true}")));
    routes.add(AdminRoute.json("GET", "/readyz", Access.HEALTH, body -> readiness(gateway)));
    routes.add(
        AdminRoute.json(
            "GET",
            "/api/status",
            Access.STATUS,
            body -> Future.succeededFuture(status.toJson().toString())));
    routes.add(AdminRoute.json("POST", "/api/sql", Access.SIGNED, sql::query));
    routes.add(AdminRoute.command("/api/reload", () -> message(gateway.reload())));
    routes.add(
        AdminRoute.command(
            "/api/clients/reload",
            () -> message(gateway.core().loadClients() + " clients are on the list.")));
    routes.add(AdminRoute.command("/api/drain", () -> drain(gateway)));
    for (Operation operation : Operation.values()) {
      routes.add(
          new AdminRoute(
              "POST",
              operation.path(),
              Access.SIGNED,
              (request, body) -> operations.start(operation, body, request.response())));
    }
    return routes;
  }

  private static SqlApi sql(Gateway gateway) {
    for (Delivery delivery : gateway.deliveries()) {
      if (delivery.destination().current() instanceof LocalDestination local) {
        return new SqlApi(local, () -> gateway.core().queue().progress(delivery.config().name()));
      }
    }
    return new SqlApi(null, List::of);
  }

  private static Future<String> readiness(Gateway gateway) {
    return gateway.isReady()
        ? Future.succeededFuture("{\"ready\":true}")
        : Future.failedFuture(
            new ApiError(
                503,
                "TEMPORARILY_UNAVAILABLE",
                "the gateway is starting, draining or stopping, or its disk is failing"));
  }

  private static JsonNode drain(Gateway gateway) {
    gateway.core().ingest().stopTaking();
    LOG.warn("An operator is draining the gateway; it takes no records until it is restarted");
    return message("The gateway takes no more records until it is restarted.");
  }

  private static JsonNode message(String text) {
    return Json.MAPPER.createObjectNode().put("message", text);
  }
}
