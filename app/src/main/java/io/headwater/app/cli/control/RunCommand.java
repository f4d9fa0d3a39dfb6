package io.headwater.app.cli.control;

import io.headwater.app.api.AdminApi;
import io.headwater.app.cli.context.CliCommand;
import io.headwater.app.config.Config;
import io.headwater.app.config.LogConfig;
import io.headwater.app.log.LogSetup;
import io.headwater.app.run.Gateway;
import io.headwater.core.config.ConfigException;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;

@Command(name = "run", description = "Runs the gateway in the foreground, until SIGTERM or Ctrl-C.")
public final class RunCommand extends CliCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger("io.headwater.Gateway");
  private static final long STOP_SECONDS = 9;

  /** Completes with the exit status that the first reason to stop asks for. */
  private final CompletableFuture<Integer> stop = new CompletableFuture<>();

  private final CompletableFuture<Integer> status = new CompletableFuture<>();

  @Override
  public Integer call() throws ConfigException, IOException {
    Config config = configWithoutWarning();
    LogSetup.applyConfig(config.log());
    CompletableFuture<Gateway> started = new CompletableFuture<>();
    SighupHandler.on(() -> reload(started.join()));
    Runtime.getRuntime().addShutdownHook(new Thread(this::exit, "stop"));
    Thread.setDefaultUncaughtExceptionHandler(this::onThreadDeath);
    try {
      try (Gateway gateway = Gateway.start(config, AdminApi::routes)) {
        started.complete(gateway);
        ReadyMessage ready =
            new ReadyMessage(
                gateway.store().config(), gateway.sources().listeners(), gateway.adminAddress());
        if (config.log().format() == LogConfig.Style.JSON) {
          ready.log(LOG);
        } else {
          ready.print(out());
        }
        stop.join();
        LOG.info("Stopping");
      }
      status.complete(stop.join());
      return stop.join();
    } finally {
      status.complete(1);
    }
  }

  private static void reload(Gateway gateway) {
    try {
      gateway.reload();
    } catch (IOException logged) {
      // The gateway has logged the failure, and a signal has no caller to tell.
    }
  }

  /** Stops the process: a gateway that lacks a thread may look ready and never deliver. */
  private void onThreadDeath(Thread thread, Throwable cause) {
    try {
      LOG.error("A thread has failed, so the gateway stops: thread={}", thread.getName(), cause);
      // Exit on a new thread, since stopping waits for this thread, and the start may be stuck.
      if (stop.complete(1)) {
        new Thread(this::exit, "stop").start();
      }
    } catch (Throwable cannotStopInOrder) {
      Runtime.getRuntime().halt(1);
    }
  }

  /** Stops the gateway and exits. A clean stop gives 0, which the JVM would not after a signal. */
  private void exit() {
    stop.complete(0);
    // Acknowledged records are on disk, so the exit need not wait for a hung disk or destination.
    Runtime.getRuntime().halt(status.completeOnTimeout(1, STOP_SECONDS, TimeUnit.SECONDS).join());
  }
}
