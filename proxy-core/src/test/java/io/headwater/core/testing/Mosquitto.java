package io.headwater.core.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A Mosquitto of the test's own, on a free loopback port that stays the same across restarts. */
public final class Mosquitto implements AutoCloseable {
  private static final Path PROGRAM = Path.of("/usr/sbin/mosquitto");

  private final Path directory;
  private final Map<String, String> environment;
  private final int port = FreePorts.next();
  private final int publishPort = FreePorts.next();
  private Program program;

  /**
   * Starts it. It keeps sessions across {@link #stop}, and queues a million messages for each.
   *
   * @param settings more lines of its config, which apply to the listener on {@link #port}
   */
  public Mosquitto(Path directory, String... settings) throws IOException {
    this(directory, Map.of(), settings);
  }

  /** The same, with more environment. */
  public Mosquitto(Path directory, Map<String, String> environment, String... settings)
      throws IOException {
    this.environment = environment;
    Needs.that(Files.isExecutable(PROGRAM), "mosquitto is not installed");
    this.directory = Files.createDirectories(directory);
    Files.writeString(
        directory.resolve("mosquitto.conf"),
        """
        user %s
        persistence true
        max_queued_messages 1000000
        set_tcp_nodelay true
        allow_anonymous true
        listener %d 127.0.0.1
        listener %d 127.0.0.1
        %s
        """
            .formatted(
                System.getProperty("user.name"), publishPort, port, String.join("\n", settings)));
    start();
  }

  public int port() {
    return port;
  }

  public ProcessHandle process() {
    return program.process().toHandle();
  }

  public String url() {
    return "mqtt://127.0.0.1:" + port;
  }

  /** Returns once it listens. */
  public void start() {
    Program started =
        new Program(
            directory, environment, "", List.of(PROGRAM.toString(), "-c", "mosquitto.conf"));
    program = started;
    Await.until(
        "mosquitto runs",
        () -> {
          assertThat(started.process().isAlive()).as(started.output()).isTrue();
          return started.output().contains(" running");
        });
  }

  /** Sends SIGTERM, at which it saves its sessions. */
  public void stop() {
    program.process().destroy();
    program.finish();
  }

  /**
   * Publishes each line with mosquitto_pub: at QoS 1 and version 5, unless options say otherwise.
   */
  public void publish(String topic, List<String> lines, String... options) {
    List<String> command = new ArrayList<>(List.of("mosquitto_pub", "-h", "127.0.0.1"));
    command.addAll(List.of("-p", String.valueOf(publishPort), "-V", "5", "-q", "1", "-t", topic));
    command.add(lines.size() == 1 ? "-s" : "-l");
    command.addAll(List.of(options));
    Program.run(directory, String.join("\n", lines), command.toArray(String[]::new)).ok();
  }

  /** What the latest process has logged. */
  public String log() {
    return program.output();
  }

  public void awaitLog(String text) {
    Await.until("mosquitto logs " + text, () -> log().contains(text));
  }

  /** The file that the latest process logs to. */
  public Path logFile() {
    return program.errorFile();
  }

  /** Kills it, so it forgets all since its last {@link #stop}. It can be started again. */
  @Override
  public void close() {
    program.close();
  }
}
