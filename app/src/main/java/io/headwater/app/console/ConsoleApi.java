package io.headwater.app.console;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.AdminCommand.NoArguments;
import io.headwater.app.admin.AdminRoute;
import io.headwater.app.admin.CommandKind;
import io.headwater.app.admin.CommandRunner;
import io.headwater.app.run.Gateway;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The web console: its files, and the commands that only it uses. */
public final class ConsoleApi {
  public static final AdminCommand<Trends, NoArguments, Trends.Overview> OVERVIEW =
      new AdminCommand<>(
          "/api/console/overview",
          CommandKind.CONSOLE_VIEW,
          NoArguments.class,
          Trends.Overview.class,
          (trends, none, output) -> trends.overview());

  private static final AdminCommand<Trends, Period, JsonNode> HISTORY =
      new AdminCommand<>(
          "/api/console/history",
          CommandKind.CONSOLE_VIEW,
          Period.class,
          JsonNode.class,
          (trends, period, output) ->
              trends.history(
                  Objects.requireNonNullElse(period.seconds(), (long) RateHistory.KEPT_SECONDS)));
  private static final AdminCommand<DeadLetterGroups, NoArguments, JsonNode> GROUPS =
      task("dead-letters", NoArguments.class, (groups, none, output) -> groups.list());
  private static final AdminCommand<DeadLetterGroups, GroupId, JsonNode> REPLAY =
      task("dead-letters/replay", GroupId.class, (groups, id, output) -> groups.replay(id.group()));
  private static final AdminCommand<Gateway, Trial, JsonNode> TEST =
      task(
          "test",
          Trial.class,
          (gateway, trial, output) ->
              new DestinationTrial(
                      gateway.destinations(), gateway.store().queue(), trial.destination())
                  .run());

  record Period(@Nullable Long seconds) {}

  record GroupId(String group) {}

  record Trial(String destination) {}

  private ConsoleApi() {}

  /** Also starts to sample the gateway's status, until the gateway closes. */
  public static List<AdminRoute> routes(Gateway gateway, CommandRunner runner) {
    Trends trends = new Trends(gateway::status);
    trends.start();
    gateway.onClose(trends::close);
    DeadLetterGroups groups = new DeadLetterGroups(gateway.store().deadLetters());
    List<AdminRoute> routes = new ArrayList<>(ConsoleFiles.routes());
    routes.add(runner.route(OVERVIEW, trends));
    routes.add(runner.route(HISTORY, trends));
    routes.add(runner.route(GROUPS, groups));
    routes.add(runner.route(REPLAY, groups));
    routes.add(runner.route(TEST, gateway));
    return routes;
  }

  private static <C, Q extends Record> AdminCommand<C, Q, JsonNode> task(
      String name, Class<Q> request, AdminCommand.Action<C, Q, JsonNode> action) {
    return new AdminCommand<>(
        "/api/console/" + name, CommandKind.CONSOLE_TASK, request, JsonNode.class, action);
  }
}
