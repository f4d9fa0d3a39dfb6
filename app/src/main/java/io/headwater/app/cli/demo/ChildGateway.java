package io.headwater.app.cli.demo;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.headwater.app.admin.AdminClient;
import io.headwater.app.admin.AdminClient.NotRunningException;
import io.headwater.app.api.SqlApi;
import io.headwater.app.config.Config;
import io.headwater.app.config.ConfigLoader;
import io.headwater.core.config.ConfigException;
import io.headwater.core.destination.database.SqlResult;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A gateway in a process of its own, on a temporary directory and free ports. */
final class ChildGateway implements AutoCloseable {
  private static final long POLL_MILLIS = 100;
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

  private final Path directory = Files.createTempDirectory("headwater-demo-");
  private final Path configFile = directory.resolve("headwater.yaml");
  private final Path log = directory.resolve("gateway.log");
  private final Config config;
  private @Nullable Process process;

  ChildGateway() throws IOException, ConfigException {
    try (ServerSocket admin = freePort();
        ServerSocket mqtt = freePort();
        ServerSocket http = freePort();
        ServerSocket kafka = freePort()) {
      Files.writeString(
          configFile,
          """
          admin: {address: "127.0.0.1:%s"}
          listeners:
            - {protocol: mqtt, address: "127.0.0.1:%s"}
            - {protocol: http, address: "127.0.0.1:%s"}
            - {protocol: kafka, address: "127.0.0.1:%s"}
          destinations:
            local: {type: local}
          """
              .formatted(
                  admin.getLocalPort(),
                  mqtt.getLocalPort(),
                  http.getLocalPort(),
                  kafka.getLocalPort()));
    }
    config = ConfigLoader.load(configFile, Map.of());
  }

  Config config() {
    return config;
  }

  AdminClient admin() {
    return new AdminClient(config.location());
  }

  SqlResult query(String sql) throws IOException {
    return admin().call(SqlApi.COMMAND, new SqlApi.Request(sql));
  }

  /** Starts the process, and returns once the gateway is ready. */
  void start() throws IOException, InterruptedException {
    Process started = launch();
    long deadlineNanos = System.nanoTime() + START_TIMEOUT.toNanos();
    while (!isReady()) {
      if (started.waitFor(POLL_MILLIS, TimeUnit.MILLISECONDS)
          || System.nanoTime() - deadlineNanos > 0) {
        throw new IOException("the demo's gateway did not start: " + Files.readString(log).strip());
      }
    }
  }

  /** Sends SIGKILL, so that the gateway has no chance to stop in order. */
  synchronized void kill() {
    if (process != null) {
      process.destroyForcibly().onExit().join();
    }
  }

  @Override
  public synchronized void close() throws IOException {
    kill();
    if (Files.exists(directory)) {
      MoreFiles.deleteRecursively(directory, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private synchronized Process launch() throws IOException {
    String launcher = System.getProperty("headwater.launcher", "headwater");
    ProcessBuilder run = new ProcessBuilder(launcher, "run", "--config", configFile.toString());
    process = run.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    return process;
  }

  private boolean isReady() throws IOException {
    try {
      return admin().status().ready();
    } catch (NotRunningException notYet) {
      return false;
    }
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }
}
