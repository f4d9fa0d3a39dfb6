package io.headwater.app.admin;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.headwater.app.admin.AdminRoute.Access;
import io.headwater.app.backlog.Operation;
import io.headwater.app.console.ConsoleRoutes;
import io.headwater.app.run.Delivery;
import io.headwater.app.run.Gateway;
import io.headwater.app.run.RecentLogs;
import io.headwater.core.destination.database.LocalDatabase;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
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
    OperationsApi operations = new OperationsApi(gateway.core().operator(), gateway::retryNow);
    List<AdminRoute> routes = new ArrayList<>();
    routes.add(
        AdminRoute.json(
            "GET",
            "/healthz",
            Access.HEALTH,
            body -> Future.succeededFuture(BadRowStatus.liveness(gateway))));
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
    MetricsApi metrics = new MetricsApi(status::toJson);
    routes.add(
        new AdminRoute(
            "GET",
            "/metrics",
            Access.HEALTH,
            (request, body) -> metrics.answer(request.response())));
    routes.addAll(seeing(gateway));
    for (Operation operation : Operation.values()) {
      routes.add(
          new AdminRoute(
              "POST",
              operation.path(),
              Access.SIGNED,
              (request, body) -> operations.start(operation, body, request.response())));
    }
    routes.addAll(ConsoleRoutes.of(gateway));
    return routes;
  }

  private static List<AdminRoute> seeing(Gateway gateway) {
    TailApi tail = new TailApi(gateway.watch());
    return List.of(
        AdminRoute.commandWithBody("/api/pause", body -> pause(gateway, body, true)),
        AdminRoute.commandWithBody("/api/resume", body -> pause(gateway, body, false)),
        AdminRoute.commandWithBody(
            "/api/devices",
            body -> new DevicesReport(gateway).toJson(Arguments.of(body, "name").text("name"))),
        AdminRoute.command("/api/logs", AdminRoutes::logs),
        new AdminRoute(
            "POST",
            "/api/tail",
            Access.SIGNED,
            (request, body) -> tail.start(body, request.response())));
  }

  private static JsonNode pause(Gateway gateway, Buffer body, boolean paused) throws IOException {
    return message(
        gateway.pauses().set(Arguments.of(body, "destination").text("destination"), paused));
  }

  private static JsonNode logs() {
    ObjectNode logs = Json.MAPPER.createObjectNode();
    ArrayNode lines = logs.putArray("lines");
    RecentLogs.lines().forEach(line -> lines.add(line.toJson()));
    return logs;
  }

  private static SqlApi sql(Gateway gateway) {
    for (Delivery delivery : gateway.deliveries()) {
      if (delivery.destination().current() instanceof LocalDatabase local) {
        return new SqlApi(local, () -> gateway.core().queue().progress(delivery.config().name()));
      }
    }
    return new SqlApi(null, List::of);
  }

  private static Future<String> readiness(Gateway gateway) {
    return gateway.isReady()
        ? Future.succeededFuture("{\"ready\":true}")
        : Future.failedFuture(
            ApiError.unavailable(
                "the gateway is starting, draining or stopping, or its disk is failing"));
  }

  private static JsonNode drain(Gateway gateway) {
    gateway.core().ingest().stopTaking();
    gateway.deliveries().forEach(delivery -> delivery.forwarder().drain());
    LOG.warn("An operator is draining the gateway; it takes no records until it is restarted");
    return message("The gateway takes no more records until it is restarted.");
  }

  private static JsonNode message(String text) {
    return Json.MAPPER.createObjectNode().put("message", text);
  }
}
