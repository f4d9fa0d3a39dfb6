package io.headwater.app.api;

import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.CommandKind;
import io.headwater.app.run.OpenStore;
import io.headwater.app.run.RunningDestination;
import io.headwater.core.backlog.BacklogOperations;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a store command acts on: an open store, whether the gateway or the CLI has opened it.
 *
 * @param destinations none while the gateway is stopped
 * @param retryDeliveries makes the forwarders retry now, after a command that may have unblocked a
 *     table or queued records
 */
public record StoreContext(
    OpenStore store, List<RunningDestination> destinations, Runnable retryDeliveries) {
  /** How many records or dead letters a command acted on. */
  public record Count(long count) {}

  static <Q extends Record, A> AdminCommand<StoreContext, Q, A> command(
      String name,
      Class<Q> request,
      Class<A> answer,
      AdminCommand.Action<StoreContext, Q, A> action) {
    return new AdminCommand<>("/api/" + name, CommandKind.STORE, request, answer, action);
  }

  /** The backlog of one destination, or of all if none is named. */
  BacklogOperations backlog(@Nullable String destination) {
    return destination == null ? store.backlog() : store.backlog().of(destination);
  }
}
