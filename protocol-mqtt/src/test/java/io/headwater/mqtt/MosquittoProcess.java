package io.headwater.mqtt;

import static io.headwater.core.testing.TestGateway.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Needs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Mosquitto of the test's own, on a free loopback port. */
final class MosquittoProcess implements AutoCloseable {
  private static final Path PROGRAM = Path.of("/usr/sbin/mosquitto");

  final int port = freePort();

  private final Path log;
  private final Process process;

  /** Returns once it listens. The settings are more lines of its config. */
  MosquittoProcess(Path directory, String settings) throws IOException {
    Needs.that(Files.isExecutable(PROGRAM), "mosquitto is not installed");
    Path config = Files.createTempFile(directory, "mosquitto", ".conf");
    log = Files.createTempFile(directory, "mosquitto", ".log");
    Files.writeString(
        config,
        "allow_anonymous true\nset_tcp_nodelay true\nlistener %d 127.0.0.1\n%s\n"
            .formatted(port, settings));
    process =
        new ProcessBuilder(PROGRAM.toString(), "-v", "-c", config.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    awaitLog(" running");
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  String log() throws IOException {
    return Files.readString(log);
  }

  void awaitLog(String text) {
    eventually().untilAsserted(() -> assertThat(log()).contains(text));
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
