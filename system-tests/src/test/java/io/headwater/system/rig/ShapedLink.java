package io.headwater.system.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.testing.Needs;
import io.headwater.core.testing.Program;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Scanner;
import java.util.stream.Stream;

/**
 * A slow link for real TCP, through shaped_link.c. A process that is started behind it reaches
 * servers on this machine's loopback at their usual URLs, over the link. Nothing of it outlives the
 * JVM. Thread-safe.
 */
public final class ShapedLink implements AutoCloseable {
  private static final int PACKET_BYTES = 1500;

  /**
   * Rates count whole IP packets.
   *
   * @param queue what the bottleneck holds before it drops packets, as time at its rate
   */
  public record Shape(long upBits, long downBits, Duration roundTrip, Duration queue) {
    /** The same rate each way, and a queue of one round trip, as in a router. */
    public static Shape of(long bitsASecond, Duration roundTrip) {
      return new Shape(bitsASecond, bitsASecond, roundTrip, roundTrip);
    }

    public Shape withQueue(Duration other) {
      return new Shape(upBits, downBits, roundTrip, other);
    }

    /** With a queue that a window never fills, as in an LTE modem. */
    public Shape deep() {
      return withQueue(Duration.ofMinutes(1));
    }

    private long queueBytes(long bits) {
      return Math.max(8 * PACKET_BYTES, bits / 8 * queue.toMillis() / 1000);
    }
  }

  /** The bytes of IP packets since the start. */
  public record Counts(long up, long down, long droppedUp) {}

  private final Process relay;
  private final PrintStream commands;
  private final BufferedReader answers;
  private final Path errors;
  private final String namespace;
  private volatile Shape shape;

  /** With CUBIC, which is the congestion control of most gateways. */
  public ShapedLink(Path scratch, Shape shape) throws IOException {
    this(scratch, shape, "cubic");
  }

  public ShapedLink(Path scratch, Shape shape, String congestionControl) throws IOException {
    Needs.that(
        Files.isWritable(Path.of("/dev/net/tun")) && System.getProperty("user.name").equals("root"),
        "needs root and TUN devices");
    Stream.of("ip", "nsenter", "setpriv").forEach(Needs::program);
    Path directory = Files.createTempDirectory(scratch, "shaped-link-");
    Needs.that(
        Program.run(directory, "", "unshare", "--net", "true").status() == 0,
        "needs network namespaces");
    String program = directory.resolve("shaped_link").toString();
    String source = Program.CHECKOUT.resolve("system-tests/src/test/c/shaped_link.c").toString();
    Program.run(directory, "", "gcc", "-O1", "-Wall", "-Werror", "-pthread", "-o", program, source)
        .ok();
    errors = directory.resolve("errors");
    relay = new ProcessBuilder(program, congestionControl).redirectError(errors.toFile()).start();
    commands = new PrintStream(relay.getOutputStream(), true, UTF_8);
    answers = relay.inputReader(UTF_8);
    namespace = answer();
    this.shape = shape;
    resume();
  }

  /** Lets processes behind the link reach these servers on 127.0.0.1. */
  public ShapedLink leadTo(URI... servers) {
    Stream.of(servers).forEach(server -> tell("cloud " + server.getPort()));
    return this;
  }

  /** Puts the gateway behind the link from its next start. The test reaches it as before. */
  public GatewayProcess putBehind(GatewayProcess gateway) {
    gateway.ports().values().forEach(port -> tell("site " + port));
    tell("site " + gateway.adminUrl("/").getPort());
    return gateway.through(wrapper());
  }

  /** A command that runs its arguments behind the link, until the thread that started it ends. */
  public String[] wrapper() {
    return new String[] {"nsenter", "--net=" + namespace, "setpriv", "--pdeathsig", "KILL"};
  }

  public Shape shape() {
    return shape;
  }

  public void change(Shape next) {
    shape = next;
    resume();
  }

  /** Carries nothing until {@link #resume}. Packets wait, as far as the queue has room. */
  public void stall() {
    setRates(0, 0);
  }

  public void resume() {
    setRates(shape.upBits(), shape.downBits());
  }

  /** Resets every connection from the far end. */
  public void reset() {
    tell("reset");
  }

  public Counts counts() {
    try (Scanner numbers = new Scanner(tell("count"))) {
      return new Counts(numbers.nextLong(), numbers.nextLong(), numbers.nextLong());
    }
  }

  @Override
  public void close() {
    relay.destroyForcibly().onExit().join();
  }

  private void setRates(long upBits, long downBits) {
    tell(
        "shape %s %s %s %s %s"
            .formatted(
                upBits / 8,
                downBits / 8,
                shape.roundTrip().toNanos() / 2000,
                shape.queueBytes(shape.upBits()),
                shape.queueBytes(shape.downBits())));
  }

  private synchronized String tell(String command) {
    commands.println(command);
    return answer();
  }

  private String answer() {
    try {
      String line = answers.readLine();
      assertThat(line)
          .as("the link's answer; it printed: %s", Files.readString(errors))
          .isNotNull();
      return line;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
