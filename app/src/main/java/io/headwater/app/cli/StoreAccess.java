package io.headwater.app.cli;

import com.fasterxml.jackson.databind.JsonNode;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.NotRunningException;
import io.headwater.app.backlog.Answers;
import io.headwater.app.backlog.Inspections;
import io.headwater.app.backlog.Operation;
import io.headwater.app.config.Config;
import io.headwater.app.config.GatewayLocation;
import io.headwater.app.run.Core;
import io.headwater.core.backlog.ResultSink;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Runs operations through the gateway if one runs, and on the store itself if not. */
final class StoreAccess implements AutoCloseable {
  private static final long PROGRESS_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(2);

  private final Invocation invocation;
  private final GatewayLocation place;
  private final PrintWriter err;
  private @Nullable Core stopped;
  private long lastProgressNanos = System.nanoTime();

  StoreAccess(Invocation invocation) throws ConfigException {
    this.invocation = invocation;
    this.place = invocation.location();
    this.err = invocation.err();
  }

  JsonNode run(Operation operation, JsonNode request) throws IOException {
    return run(operation, request, item -> {});
  }

  JsonNode run(Operation operation, JsonNode request, ResultSink<JsonNode> items)
      throws IOException {
    Answers answers =
        new Answers() {
          @Override
          public void item(JsonNode item) throws IOException {
            items.accept(item);
          }

          @Override
          public void progress(Object done) {
            showProgress(done);
          }
        };
    if (stopped == null) {
      try {
        return new AdminClient(place).run(operation, request, answers);
      } catch (NotRunningException notRunning) {
        if (operation != Operation.IMPORT && !Files.isDirectory(place.queueDir())) {
          throw new IOException(
              "there is no queue in " + place.queueDir() + ", and " + notRunning.getMessage(),
              notRunning);
        }
      }
      requireOwner(place.dataDir());
      // These two change nothing, so that they can be tried on a damaged store before anything
      // else.
      if (operation == Operation.VERIFY) {
        return Inspections.verify(place.queueDir(), answers);
      } else if (operation == Operation.EXPORT) {
        return Inspections.export(place.queueDir(), request, answers);
      }
      stopped = Core.open(fullConfig());
    }
    return stopped.operator().run(operation, request, answers);
  }

  /** Whether the last operation ran on the store itself. */
  boolean isStopped() {
    return stopped != null;
  }

  /** Says how far a long command is, every few seconds. */
  void showProgress(Object done) {
    if (System.nanoTime() - lastProgressNanos > PROGRESS_PERIOD_NANOS) {
      lastProgressNanos = System.nanoTime();
      err.println(done + " so far...");
    }
  }

  @Override
  public void close() throws IOException {
    if (stopped != null) {
      stopped.queue().close();
    }
  }

  /**
   * Files that another user makes there, root included, would lock the gateway out of its store.
   */
  private static void requireOwner(Path dataDir) throws IOException {
    String owner = Files.exists(dataDir) ? Files.getOwner(dataDir).getName() : null;
    if (owner != null && !owner.equals("root") && System.getProperty("user.name").equals("root")) {
      throw new IOException(
          "the gateway is stopped and "
              + dataDir
              + " belongs to "
              + owner
              + "; run this with `sudo -u "
              + owner
              + "`");
    }
  }

  private Config fullConfig() throws IOException {
    try {
      return invocation.config();
    } catch (ConfigException e) {
      throw new IOException(e.getMessage(), e);
    }
  }
}
