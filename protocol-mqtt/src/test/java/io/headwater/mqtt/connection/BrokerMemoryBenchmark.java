package io.headwater.mqtt.connection;

import static io.headwater.core.testing.TestGateway.TABLE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headwater.core.net.Tls;
import io.headwater.core.testing.Certificates;
import io.headwater.core.text.Sizes;
import io.headwater.mqtt.testing.BrokerFixture;
import io.headwater.mqtt.testing.BrokerSetup;
import io.headwater.mqtt.testing.ConnectBuilder;
import io.headwater.mqtt.testing.RawClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the broker and its queue in a process of their own, with the launcher's memory settings. It
 * measures, so it runs only when named: docs/reference/measurements.md has the command.
 */
class BrokerMemoryBenchmark {
  private static final int CLIENTS = 2000;

  @TempDir Path directory;

  /** The broker's process. It prints its port, and ends with its input. */
  static final class Server {
    private Server() {}

    public static void main(String[] arguments) throws IOException {
      Path directory = Path.of(arguments[0]);
      BrokerSetup setup = new BrokerSetup();
      IntStream.range(0, CLIENTS)
          .forEach(n -> setup.add("device-" + n, List.of("*"), List.of(), List.of()));
      Tls tls = new Tls(new Tls.Paths(Path.of(arguments[1]), Path.of(arguments[2]), null, false));
      try (BrokerFixture broker = setup.start(directory, new BrokerSetup.Port(tls, false, false))) {
        System.out.println("port " + broker.port());
        System.in.readAllBytes();
      }
    }
  }

  @Test
  void twoThousandClientsReconnectWithTls() throws Exception {
    Certificates certificates = new Certificates(directory.resolve("tls"));
    Process server = launch(certificates.issue("server"));
    ExecutorService threads =
        Executors.newCachedThreadPool(task -> new Thread(null, task, "device", 256 * Sizes.KB));
    try {
      int port = portOf(server);
      RawClient healthy = connect(certificates.client(null), port, "pump");
      System.out.println("idle: " + peakResident(server));
      for (String round : List.of("connect", "reconnect")) {
        CountDownLatch go = new CountDownLatch(1);
        List<CompletableFuture<RawClient>> fleet = new ArrayList<>();
        for (int n = 0; n < CLIENTS; n++) {
          // A context for each, so that none resumes another's TLS session.
          fleet.add(connectWhen(go, certificates.client(null), port, "device-" + n, threads));
        }
        long startNanos = System.nanoTime();
        go.countDown();
        List<Long> ackMillis =
            publishUntil(
                CompletableFuture.allOf(fleet.toArray(CompletableFuture<?>[]::new)), healthy);
        System.out.printf(
            Locale.ROOT,
            "%s: settled in %.1f s; %d acks meanwhile, median %d ms, longest %d ms; peak %s%n",
            round,
            (System.nanoTime() - startNanos) / 1e9,
            ackMillis.size(),
            ackMillis.get(ackMillis.size() / 2),
            ackMillis.get(ackMillis.size() - 1),
            peakResident(server));
        for (CompletableFuture<RawClient> device : fleet) {
          device.join().expectNothing();
          device.join().close();
        }
      }
    } finally {
      threads.shutdownNow();
      server.destroyForcibly().waitFor();
    }
  }

  private static List<Long> publishUntil(CompletableFuture<?> done, RawClient client)
      throws IOException {
    List<Long> ackMillis = new ArrayList<>();
    while (!done.isDone()) {
      long sentNanos = System.nanoTime();
      client.publish(TABLE, 1, 1, "{}");
      client.expectAck(1, 1);
      ackMillis.add(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - sentNanos));
    }
    Collections.sort(ackMillis);
    return ackMillis;
  }

  private static CompletableFuture<RawClient> connectWhen(
      CountDownLatch go, SSLContext tls, int port, String name, Executor threads) {
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            go.await();
            return connect(tls, port, name);
          } catch (IOException | InterruptedException e) {
            throw new CompletionException(e);
          }
        },
        threads);
  }

  private static RawClient connect(SSLContext tls, int port, String name) throws IOException {
    RawClient client = new RawClient(tls.getSocketFactory().createSocket("127.0.0.1", port), 5);
    client.connect(new ConnectBuilder(5, name).as(name));
    return client;
  }

  private Process launch(Certificates.Pair pair) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:+UseSerialGC",
            "-Xms48m",
            "-Xmn24m",
            "-XX:SurvivorRatio=3",
            "-Xmx200m",
            "-Xss512k",
            "-XX:+ExitOnOutOfMemoryError",
            "-Djava.io.tmpdir=" + directory,
            "-cp",
            System.getProperty("java.class.path"),
            Server.class.getName(),
            directory.toString(),
            pair.cert().toString(),
            pair.key().toString());
    builder.environment().put("MALLOC_ARENA_MAX", "2");
    return builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static int portOf(Process server) {
    BufferedReader output = server.inputReader(UTF_8);
    return Integer.parseInt(
        output
            .lines()
            .filter(line -> line.startsWith("port "))
            .findFirst()
            .orElseThrow()
            .substring(5));
  }

  private static String peakResident(Process server) throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc/" + server.pid() + "/status")).stream()
            .filter(entry -> entry.startsWith("VmHWM"))
            .findFirst()
            .orElseThrow();
    long bytes = Long.parseLong(line.replaceAll("\\D", "")) * Sizes.KB;
    assertThat(bytes).isLessThan(256L * Sizes.MB);
    return Sizes.format(bytes);
  }
}
