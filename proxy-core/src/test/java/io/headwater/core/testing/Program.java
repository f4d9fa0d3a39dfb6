package io.headwater.core.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A run of an outside program, with its output in files so that no pipe can fill. */
public final class Program implements AutoCloseable {
  /** The root of the checkout. Maven runs tests in the module's directory. */
  public static final Path CHECKOUT =
      Path.of(System.getProperty("checkout", "..")).toAbsolutePath().normalize();

  public static final Path LAUNCHER = CHECKOUT.resolve("packaging/target/headwater/bin/headwater");

  private final Process process;
  private final Path out;
  private final Path err;

  /** What a finished program left. */
  public record Result(int status, String out, String err) {
    /** The standard output, of a run that must have succeeded. */
    public String ok() {
      assertThat(status).as("exit status; it printed: %s%s", out, err).isZero();
      return out;
    }
  }

  /** Starts it in a directory, with some more environment and this on its standard input. */
  public Program(
      Path directory, Map<String, String> environment, String input, List<String> command) {
    try {
      Path streams = Files.createTempDirectory(directory, "program-");
      out = streams.resolve("out");
      err = streams.resolve("err");
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectInput(Files.writeString(streams.resolve("in"), input).toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().remove("HEADWATER_CONFIG");
      builder.environment().putAll(environment);
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a program that the machine may lack, to its end. */
  public static Result run(Path directory, String input, String... command) {
    Needs.program(command[0]);
    return new Program(directory, Map.of(), input, List.of(command)).finish();
  }

  /** Runs the packaged {@code headwater} to its end. */
  public static Result headwater(Path directory, String... arguments) {
    List<String> command = new ArrayList<>(List.of(LAUNCHER.toString()));
    command.addAll(List.of(arguments));
    return new Program(directory, Map.of(), "", command).finish();
  }

  public Process process() {
    return process;
  }

  /** Returns once it takes connections on a loopback port. */
  public void awaitPort(int port) {
    Await.until(
        "port " + port + " is open",
        () -> {
          assertThat(process.isAlive()).as(this::output).isTrue();
          try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            return socket.isConnected();
          } catch (IOException notYet) {
            return false;
          }
        });
  }

  /** All that it has printed so far. */
  public String output() {
    return read(out) + read(err);
  }

  /** The file that its standard error goes to. */
  public Path errorFile() {
    return err;
  }

  public Result finish() {
    try (this) {
      return new Result(
          process.onExit().orTimeout(150, TimeUnit.SECONDS).join().exitValue(),
          read(out),
          read(err));
    }
  }

  /** Kills it and its children. */
  @Override
  public void close() {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
