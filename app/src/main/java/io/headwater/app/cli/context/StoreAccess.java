package io.headwater.app.cli.context;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminClient.NotRunningException;
import io.headwater.app.admin.AdminCommand;
import io.headwater.app.admin.CommandOutput;
import io.headwater.app.api.DeadLetterApi;
import io.headwater.app.api.QueueApi;
import io.headwater.app.api.StoreContext;
import io.headwater.app.config.GatewayLocation;
import io.headwater.app.run.OpenStore;
import io.headwater.core.backlog.ResultSink;
import io.headwater.core.config.ConfigException;
import io.headwater.core.disk.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs commands through the gateway if one runs, and on the store itself if not. */
public final class StoreAccess implements AutoCloseable {
  private static final long PROGRESS_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final CliCommand cli;
  private final GatewayLocation location;
  private @Nullable OpenStore stopped;
  private long lastProgressNanos = System.nanoTime();

  public StoreAccess(CliCommand cli) throws ConfigException {
    this.cli = cli;
    this.location = cli.location();
  }

  /** Does a command's work from a stopped gateway's files, without opening the store. */
  @FunctionalInterface
  public interface OfflineReader<A> {
    A read(Path queueDir, CommandOutput output) throws IOException;
  }

  public <Q extends Record, A> A run(AdminCommand<StoreContext, Q, A> command, Q request)
      throws IOException {
    return run(command, request, item -> {});
  }

  public <Q extends Record, A> A run(
      AdminCommand<StoreContext, Q, A> command, Q request, ResultSink<JsonNode> items)
      throws IOException {
    return run(command, request, items, (queueDir, output) -> command.run(open(), request, output));
  }

  /** Runs a command that changes nothing, and so is safe as the first step on a damaged store. */
  public <Q extends Record, A> A run(
      AdminCommand<StoreContext, Q, A> command,
      Q request,
      ResultSink<JsonNode> items,
      OfflineReader<A> ifStopped)
      throws IOException {
    CommandOutput output =
        (kind, value) -> {
          if (kind.equals(CommandOutput.ITEM)) {
            items.accept(value);
          } else {
            showProgress(value.asText());
          }
        };
    if (stopped == null) {
      try {
        return new AdminClient(location).call(command, request, output);
      } catch (NotRunningException notRunning) {
        boolean isImport = command.equals(QueueApi.IMPORT) || command.equals(DeadLetterApi.IMPORT);
        if (!isImport && !Files.isDirectory(location.queueDir())) {
          String missing = "there is no queue in " + location.queueDir();
          throw new IOException(missing + ", and " + notRunning.getMessage(), notRunning);
        }
      }
      requireOwner(location.dataDir());
    }
    return ifStopped.read(location.queueDir(), output);
  }

  /** Whether the last command ran on the store itself. */
  public boolean isStopped() {
    return stopped != null;
  }

  /** Says how far a long command is, every few seconds. */
  public void showProgress(Object done) {
    if (System.nanoTime() - lastProgressNanos > PROGRESS_PERIOD_NANOS) {
      lastProgressNanos = System.nanoTime();
      cli.err().println(done + " so far...");
    }
  }

  @Override
  public void close() throws IOException {
    if (stopped != null) {
      stopped.queue().close();
    }
  }

  static void requireOwner(Path dataDir) throws IOException {
    String owner = PrivateFiles.ownerThatRootWouldLockOut(dataDir);
    if (owner != null) {
      throw new IOException(
          "the gateway is stopped and %s belongs to %s; run this with `sudo -u %s`"
              .formatted(dataDir, owner, owner));
    }
  }

  private StoreContext open() throws IOException {
    try {
      stopped = stopped == null ? OpenStore.open(cli.config()) : stopped;
      return new StoreContext(stopped, List.of(), () -> {});
    } catch (ConfigException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
