package io.headwater.app.api;

import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.AdminCommand.NoArguments;
import io.headwater.app.admin.CommandKind;
import io.headwater.app.log.LogLine;
import io.headwater.app.log.RecentLogs;
import io.headwater.app.run.Gateway;
import io.headwater.core.auth.Clients;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The commands that steer a running gateway. */
public final class ControlApi {
  public static final AdminCommand<Gateway, NoArguments, Outcome> RELOAD =
      new AdminCommand<>(
          "/api/reload",
          CommandKind.RELOAD,
          NoArguments.class,
          Outcome.class,
          (gateway, none, output) -> new Outcome(gateway.reload()));
  public static final AdminCommand<Gateway, NoArguments, Outcome> RELOAD_CLIENTS =
      steering(
          "clients/reload",
          NoArguments.class,
          (gateway, none, output) ->
              gateway.store().clientList().load() + " clients are on the list.");
  public static final AdminCommand<Gateway, NoArguments, Outcome> DRAIN =
      steering("drain", NoArguments.class, (gateway, none, output) -> gateway.drain());
  public static final AdminCommand<Gateway, NoArguments, Outcome> RETRY =
      steering(
          "retry",
          NoArguments.class,
          (gateway, none, output) -> {
            gateway.retryNow();
            return "The gateway is reading its tables again, and delivers what now fits.";
          });
  public static final AdminCommand<Gateway, PauseRequest, Outcome> PAUSE =
      steering(
          "pause",
          PauseRequest.class,
          (gateway, target, output) -> gateway.pauses().set(target.destination(), true));
  public static final AdminCommand<Gateway, PauseRequest, Outcome> RESUME =
      steering(
          "resume",
          PauseRequest.class,
          (gateway, target, output) -> gateway.pauses().set(target.destination(), false));
  public static final AdminCommand<Gateway, NoArguments, Rotations> ROTATIONS =
      new AdminCommand<>(
          "/api/clients/rotations",
          CommandKind.BRIEF,
          NoArguments.class,
          Rotations.class,
          (gateway, none, output) ->
              new Rotations(gateway.store().clientList().clients().rotations()));
  static final AdminCommand<Gateway, NoArguments, Logs> LOGS =
      new AdminCommand<>(
          "/api/logs",
          CommandKind.BRIEF,
          NoArguments.class,
          Logs.class,
          (gateway, none, output) -> new Logs(RecentLogs.lines()));

  /** Names the destination to pause or resume, or null for all. */
  public record PauseRequest(@Nullable String destination) {}

  /** What a command did, as a sentence for the operator. */
  public record Outcome(String message) {}

  /** The old secrets and certificates that are still good. */
  public record Rotations(List<Clients.Rotation> rotations) {}

  record Logs(List<LogLine> lines) {}

  private ControlApi() {}

  private static <Q extends Record> AdminCommand<Gateway, Q, Outcome> steering(
      String name, Class<Q> request, AdminCommand.Action<Gateway, Q, String> action) {
    return new AdminCommand<>(
        "/api/" + name,
        CommandKind.BRIEF,
        request,
        Outcome.class,
        (gateway, arguments, output) -> new Outcome(action.run(gateway, arguments, output)));
  }
}
