package io.headwater.app.cli;

import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigException;
import io.headwater.app.config.LogConfig;
import io.headwater.app.run.Gateway;
import io.headwater.app.run.Hangup;
import io.headwater.app.run.LogSetup;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "run", description = "Runs the gateway in the foreground, until SIGTERM or Ctrl-C.")
final class RunCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger("io.headwater.Gateway");
  private static final long STOP_SECONDS = 9;

  @Mixin Invocation invocation;

  @Override
  public Integer call() throws ConfigException, IOException {
    Config config = invocation.config();
    LogSetup.follow(config.log());
    CompletableFuture<Gateway> started = new CompletableFuture<>();
    Hangup.on(() -> reload(started.join()));
    CompletableFuture<Void> signalled = new CompletableFuture<>();
    CompletableFuture<Integer> status = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> exit(signalled, status), "stop"));
    try {
      try (Gateway gateway = Gateway.start(config)) {
        started.complete(gateway);
        if (config.log().format() == LogConfig.Style.JSON) {
          Announcement.log(LOG, config, gateway);
        } else {
          Announcement.print(invocation.out(), config, gateway);
        }
        signalled.join();
        LOG.info("Stopping");
      }
      status.complete(0);
      return 0;
    } finally {
      status.complete(1);
    }
  }

  private static void reload(Gateway gateway) {
    try {
      gateway.reload();
    } catch (IOException logged) {
      // The gateway has logged why, and a signal has nobody else to tell.
    }
  }

  /** A clean stop exits with 0, which the JVM would not do after a signal. */
  private static void exit(CompletableFuture<Void> signalled, CompletableFuture<Integer> status) {
    signalled.complete(null);
    // What was acknowledged is on disk, so a hung disk or destination need not be waited for.
    Runtime.getRuntime().halt(status.completeOnTimeout(1, STOP_SECONDS, TimeUnit.SECONDS).join());
  }
}
