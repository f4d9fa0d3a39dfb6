package io.headwater.packaging;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Writes {@code lib/classes.list}: the classes that a gateway loads to start and that a command
 * loads to ask it something. The list suits any machine; the archive made from it suits only one.
 */
public final class ClassList {
  private static final long TIMEOUT_SECONDS = 120;
  private static final String CONFIG =
      """
      admin: {address: "127.0.0.1:%d"}
      listeners:
        - {protocol: mqtt, address: "127.0.0.1:0"}
        - {protocol: http, address: "127.0.0.1:0"}
        - {protocol: kafka, address: "127.0.0.1:0"}
        - {protocol: grpc, address: "127.0.0.1:0"}
      destinations: {local: {type: local}}
      """;

  private ClassList() {}

  /** Takes the unpacked build, and a directory to make its scratch directory in. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path home = Path.of(args[0]);
    Path scratch = Files.createTempDirectory(Path.of(args[1]), "class-list-");
    Set<String> classes = Set.of();
    try {
      classes = observe(home.resolve("bin/headwater"), scratch);
    } catch (IOException e) {
      // A machine that cannot run Headwater can still build its packages.
      System.err.println("These packages will start more slowly: " + e.getMessage());
    } finally {
      try (Stream<Path> files = Files.walk(scratch)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
    Files.write(home.resolve("lib/classes.list"), classes);
  }

  private static Set<String> observe(Path launcher, Path scratch)
      throws IOException, InterruptedException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Files.writeString(scratch.resolve("headwater.yaml"), CONFIG.formatted(free.getLocalPort()));
    }
    Process gateway = start(launcher, scratch, "run");
    try {
      awaitLine(gateway, "Headwater is ready");
      Process status = start(launcher, scratch, "status");
      awaitLine(status, "is ready");
      status.waitFor();
    } finally {
      gateway.toHandle().destroy();
      gateway.waitFor();
    }
    Set<String> classes = new LinkedHashSet<>();
    for (String command : List.of("run", "status")) {
      // Drop the ids: they hold only within one list, and only other loaders' classes need them.
      Files.readAllLines(scratch.resolve(command + ".list")).stream()
          .filter(line -> !line.contains(" source: "))
          .forEach(line -> classes.add(line.replaceFirst(" id: \\d+$", "")));
    }
    return classes;
  }

  private static Process start(Path launcher, Path scratch, String command) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(launcher.toString(), command, "--config", "headwater.yaml")
            .directory(scratch.toFile())
            .redirectErrorStream(true);
    String options = "-XX:TieredStopAtLevel=1 -XX:DumpLoadedClassList=" + command + ".list";
    builder.environment().put("HEADWATER_JAVA_OPTS", options);
    Process process = builder.start();
    CompletableFuture.delayedExecutor(TIMEOUT_SECONDS, TimeUnit.SECONDS)
        .execute(process::destroyForcibly);
    return process;
  }

  private static void awaitLine(Process process, String text) throws IOException {
    BufferedReader output = process.inputReader(UTF_8);
    String last = "";
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.contains(text)) {
        return;
      }
      last = line;
    }
    throw new IOException("Headwater did not run on this machine. " + last);
  }
}
